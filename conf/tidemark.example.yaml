# A starting point. docs/configuration.md has every key; `tidemark check -c FILE` tries them all.

zone: Asia/Shanghai
data_dir: ./data
# database: mysql://tidemark:${MYSQL_PASSWORD}@127.0.0.1:3306/tidemark   # SQLite if left out

http:
  listen: 127.0.0.1:8080
  # token: ${TIDEMARK_TOKEN}        # generated into data_dir/token if left out

jobs:
  - name: order-pull
    handler: TaobaoIncrementOrderJobHandler
    cron: "0 0/10 * * * ?"
    params: {shopThreadNum: 8, catchUp: true}
    coalesce: true

taobao:
  gateway: https://gw.api.taobao.com/router/rest
  app_key: ${TAOBAO_APP_KEY}
  app_secret: ${TAOBAO_SECRET}
  calls_per_second: 50
  shops:
    - {seller_id: "1001", name: 示例旗舰店, session_key: "${SHOP_1001}"}
