// An executor on xxl-job-executor-go. Arguments: ADMIN_URL TOKEN PORT.
package main

import (
	"context"
	"log"
	"net/http"
	"os"
	"os/signal"
	"sync"
	"syscall"

	xxl "github.com/xxl-job/xxl-job-executor-go"
)

// The library keeps no logs, so each run's one line is kept here.
var lines sync.Map

func work(ctx context.Context, run *xxl.RunReq) string {
	lines.Store(run.LogID, "working on "+run.ExecutorParams+"\n")
	if run.ExecutorParams == "fail" {
		panic("failed on request")
	}
	if run.ExecutorParams == "wait" {
		<-ctx.Done()
	}
	return ""
}

func readLog(request *xxl.LogReq) *xxl.LogRes {
	content := xxl.LogResContent{FromLineNum: request.FromLineNum}
	if line, found := lines.Load(request.LogID); found && request.FromLineNum == 1 {
		content.ToLineNum, content.LogContent = 1, line.(string)
	}
	return &xxl.LogRes{Code: xxl.SuccessCode, Content: content}
}

func main() {
	executor := xxl.NewExecutor(xxl.ServerAddr(os.Args[1]), xxl.AccessToken(os.Args[2]),
		xxl.ExecutorIp("127.0.0.1"), xxl.ExecutorPort(os.Args[3]), xxl.RegistryKey("app"))
	executor.Init()
	executor.RegTask("work", work)
	executor.LogHandler(readLog)

	// Its own Run would listen on every address.
	http.HandleFunc("/run", executor.RunTask)
	http.HandleFunc("/kill", executor.KillTask)
	http.HandleFunc("/log", executor.TaskLog)
	http.HandleFunc("/beat", executor.Beat)
	http.HandleFunc("/idleBeat", executor.IdleBeat)
	go func() { log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Args[3], nil)) }()

	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM)
	<-stop
	executor.Stop()
}
