<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="/home/dev/project/tests" tests="2" assertions="2" errors="0" warnings="0" failures="1" skipped="0" time="0.002564">
    <testsuite name="App\Tests\CartTest" file="/home/dev/project/tests/CartTest.php" tests="2" assertions="2" errors="0" warnings="0" failures="1" skipped="0" time="0.002564">
      <testcase name="testTotal" class="App\Tests\CartTest" classname="App.Tests.CartTest" file="/home/dev/project/tests/CartTest.php" line="5" assertions="1" time="0.002497">
        <failure type="PHPUnit\Framework\ExpectationFailedException">App\Tests\CartTest::testTotal
Failed asserting that 110 is identical to 90.

/home/dev/project/tests/CartTest.php:6</failure>
      </testcase>
      <testcase name="testOk" class="App\Tests\CartTest" classname="App.Tests.CartTest" file="/home/dev/project/tests/CartTest.php" line="8" assertions="1" time="0.000067"/>
    </testsuite>
  </testsuite>
</testsuites>
