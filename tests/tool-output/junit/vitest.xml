<?xml version="1.0" encoding="UTF-8" ?>
<testsuites name="vitest tests" tests="1" failures="1" errors="0" time="0.005321653">
    <testsuite name="test/cart.test.js" timestamp="2027-01-02T10:26:18.933Z" tests="1" failures="1" errors="0" skipped="0" time="0.005321653">
        <testcase classname="test/cart.test.js" name="a &lt; b" time="0.00453513">
            <failure message="expected 110 to be 90 // Object.is equality" type="AssertionError">
AssertionError: expected 110 to be 90 // Object.is equality

- Expected
+ Received

- 90
+ 110

 ❯ test/cart.test.js:3:15
            </failure>
        </testcase>
    </testsuite>
</testsuites>
