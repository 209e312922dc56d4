<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
  "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Two checks of Javadoc, as warnings. A file that does not parse does not end the run. -->
<module name="Checker">
  <property name="haltOnException" value="false"/>
  <property name="severity" value="warning"/>
  <module name="TreeWalker">
    <module name="SummaryJavadoc"/>
    <module name="JavadocMethod"/>
  </module>
</module>
