import com.xxl.job.core.biz.model.ReturnT;
import com.xxl.job.core.executor.XxlJobExecutor;
import com.xxl.job.core.handler.IJobHandler;
import com.xxl.job.core.log.XxlJobLogger;

/** An executor on xxl-job-core 2.2. */
public final class OldPeer extends IJobHandler {
    @Override
    public ReturnT<String> execute(String param) throws InterruptedException {
        XxlJobLogger.log("working on " + param);
        if (param.equals("fail")) {
            throw new IllegalStateException("failed on request");
        }
        Thread.sleep(param.equals("wait") ? 3_600_000 : 0);
        return ReturnT.SUCCESS;
    }

    public static void main(String[] args) throws Exception {
        XxlJobExecutor.registJobHandler("work", new OldPeer());
        Launcher.serve(new XxlJobExecutor(), args);
    }
}
