<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="totals" time="0.006108" classname="test" failure="110 == 90">
		<failure type="testCodeFailure" message="110 == 90">
Error [ERR_TEST_FAILURE]: 110 == 90
    at AsyncResource.runInAsyncScope (node:async_hooks:206:9) {
  code: 'ERR_TEST_FAILURE',
  failureType: 'testCodeFailure',
  cause: AssertionError [ERR_ASSERTION]: 110 == 90
      at TestContext.&lt;anonymous> (/home/dev/project/test/cart.test.js:3:21)
      at Test.runInAsyncScope (node:async_hooks:206:9)
      at Test.run (node:internal/test_runner/test:796:25)
      at Test.processPendingSubtests (node:internal/test_runner/test:526:18)
      at node:internal/test_runner/harness:255:12
      at node:internal/process/task_queues:140:7
      at AsyncResource.runInAsyncScope (node:async_hooks:206:9)
      at AsyncResource.runMicrotask (node:internal/process/task_queues:137:8) {
    generatedMessage: true,
    code: 'ERR_ASSERTION',
    actual: 110,
    expected: 90,
    operator: '=='
  }
}
		</failure>
	</testcase>
	<!-- tests 1 -->
	<!-- suites 0 -->
	<!-- pass 0 -->
	<!-- fail 1 -->
	<!-- cancelled 0 -->
	<!-- skipped 0 -->
	<!-- todo 0 -->
	<!-- duration_ms 107.249218 -->
</testsuites>
