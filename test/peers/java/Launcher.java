import com.xxl.job.core.executor.XxlJobExecutor;

/** Starts an executor from the arguments ADMIN_URL TOKEN PORT, and stops it on SIGTERM. */
final class Launcher {
    static void serve(XxlJobExecutor executor, String[] args) throws Exception {
        executor.setAdminAddresses(args[0]);
        executor.setAccessToken(args[1]);
        executor.setAppname("app");
        executor.setIp("127.0.0.1");
        executor.setPort(Integer.parseInt(args[2]));
        executor.setLogPath("logs");
        executor.start();
        Runtime.getRuntime().addShutdownHook(new Thread(executor::destroy));
        Thread.currentThread().join();
    }
}
