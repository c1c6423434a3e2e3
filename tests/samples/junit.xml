<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="shop" tests="3" failures="1" errors="0">
    <testcase classname="shop" name="adds_up" file="src/a.c" line="1">
      <failure message="expected 42, got 43"><![CDATA[expected 42, got 43
    at src/a.c:3]]></failure>
    </testcase>
    <testcase classname="shop" name="opens"/>
    <testcase classname="shop" name="closes"><skipped/></testcase>
  </testsuite>
</testsuites>
