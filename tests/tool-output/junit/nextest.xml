<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="nextest-run" tests="1" skipped="0" failures="1" errors="0" uuid="6adbdd04-3309-4748-944f-61d3ae297abf" timestamp="2027-01-02T10:26:19.719+00:00" time="0.017">
    <testsuite name="shop" tests="1" skipped="0" errors="0" failures="1">
        <testcase name="totals" classname="shop" timestamp="2027-01-02T10:26:19.719+00:00" time="0.004">
            <failure message="thread &apos;totals&apos; (22667) panicked at src/lib.rs:3:5" type="test failure with exit code 101">thread &apos;totals&apos; (22667) panicked at src/lib.rs:3:5:
assertion `left == right` failed
  left: 110
 right: 90
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace</failure>
            <system-out>
running 1 test
test totals ... FAILED

failures:

failures:
    totals

test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s

</system-out>
            <system-err>
thread &apos;totals&apos; (22667) panicked at src/lib.rs:3:5:
assertion `left == right` failed
  left: 110
 right: 90
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace
</system-err>
        </testcase>
    </testsuite>
</testsuites>
