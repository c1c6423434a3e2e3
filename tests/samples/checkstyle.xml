<?xml version="1.0" encoding="UTF-8"?>
<checkstyle version="4.3">
<file name="src/a.c">
<error line="3" column="1" severity="error" message="total &amp; sum are bad" source="sample.rules.R1"/>
<error line="1" severity="ignore" message="turned off" source="R2"/>
</file>
<file name="src/b.c"></file>
</checkstyle>
