<?xml version="1.0" encoding="utf-8"?><testsuites name="pytest tests"><testsuite name="pytest" errors="0" failures="2" skipped="1" tests="3" time="0.061" timestamp="2027-01-02T10:26:18.035655+00:00"><testcase classname="tests.test_cart" name="test_discount" time="0.001"><failure message="assert 110 == 90&#10; +  where 110 = total([100], 10)">def test_discount():
&gt;       assert total([100], 10) == 90
E       assert 110 == 90
E        +  where 110 = total([100], 10)

tests/test_cart.py:4: AssertionError</failure></testcase><testcase classname="tests.test_cart" name="test_rate" time="0.000"><failure message="KeyError: 'BE'">def test_rate():
&gt;       rate("BE")

tests/test_cart.py:6: 
_ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ 

country = 'BE'

    def rate(country):
&gt;       return {"FR": 20}[country]
               ^^^^^^^^^^^^^^^^^^^
E       KeyError: 'BE'

shop/cart.py:7: KeyError</failure></testcase><testcase classname="tests.test_cart" name="test_c" time="0.000"><skipped type="pytest.skip" message="unconditional skip">/home/dev/project/tests/test_cart.py:7: unconditional skip</skipped></testcase></testsuite></testsuites>