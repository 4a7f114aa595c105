# Copies two sheets of a DingTalk workbook into the table sync_incident_rows. Read them from the view
# sync_incident_rows_current. docs/dingtalk.md goes through the set-up, and docs/sheets.md the rest.

zone: Asia/Shanghai
data_dir: ./data
# database: mysql://tidemark:${MYSQL_PASSWORD}@127.0.0.1:3306/tidemark   # SQLite if left out

dingtalk:
  base_url: https://api.dingtalk.com
  app_key: ${DINGTALK_APP_KEY}
  app_secret: ${DINGTALK_SECRET}
  operator_id: ${DINGTALK_OPERATOR}   # the unionId of a person who can read the workbook
  syncs:
    incidents:                        # `tidemark sync init URL` guesses one of these
      url: ${INCIDENTS_URL}           # as pasted, or a bare id, or a list of them
      kind: spreadsheet               # or ai_table; detected if left out
      sheets: [华东, 华南]            # all if left out
      table: sync_incident_rows
      max_bad_percent: 5
      columns:
        biz_id:           {header: 故障编号, key: true}
        fault_title:      {header: [故障标题, 标题], required: true}
        system_name:      {header: 系统}
        province:         {header: 省份}
        fault_level:      {header: 故障等级, type: enum, values: [P1, P2, P3, P4]}
        last_update_time: {header: 最后更新时间, type: datetime}

jobs:
  - name: incidents                   # hourly by day, which fits the free monthly quota
    handler: DingTalkSheetSyncJobHandler
    cron: "0 7 8-20 * * ?"            # not on the hour, when DingTalk throttles most
    params: {sync: incidents}
    coalesce: true
