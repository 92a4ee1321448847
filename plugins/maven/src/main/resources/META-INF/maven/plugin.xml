<?xml version="1.0" encoding="UTF-8"?>
<plugin>
  <name>Gangway</name>
  <description>Builds a crate of Gangway kernels with a project.</description>
  <groupId>dev.gangway</groupId>
  <artifactId>gangway-maven-plugin</artifactId>
  <version>@version@</version>
  <goalPrefix>gangway</goalPrefix>
  <mojos>
    <mojo>
      <goal>build</goal>
      <description>Builds the crate, and adds its libraries and their Java class to the project.</description>
      <phase>generate-sources</phase>
      <implementation>dev.gangway.maven.BuildMojo</implementation>
      <language>java</language>
      <instantiationStrategy>per-lookup</instantiationStrategy>
      <threadSafe>true</threadSafe>
      <requiresDependencyResolution>compile</requiresDependencyResolution>
      <parameters>
        <parameter>
          <name>project</name>
          <type>org.apache.maven.project.MavenProject</type>
          <editable>false</editable>
          <description>The project.</description>
        </parameter>
        <parameter>
          <name>crate</name>
          <type>java.io.File</type>
          <editable>true</editable>
          <description>The crate's folder.</description>
        </parameter>
        <parameter>
          <name>packageName</name>
          <type>java.lang.String</type>
          <editable>true</editable>
          <description>The package of the generated class.</description>
        </parameter>
        <parameter>
          <name>enums</name>
          <type>java.util.Map</type>
          <editable>true</editable>
          <description>The project's own Java enums, by the names of their Rust twins.</description>
        </parameter>
        <parameter>
          <name>platforms</name>
          <type>java.util.List</type>
          <editable>true</editable>
          <description>The platforms to build for besides this machine's, such as linux-aarch64.</description>
        </parameter>
        <parameter>
          <name>runtime</name>
          <type>java.lang.String</type>
          <editable>true</editable>
          <description>The group and artifact of Gangway's runtime, if it is neither of the published ones.</description>
        </parameter>
      </parameters>
      <configuration>
        <project implementation="org.apache.maven.project.MavenProject" default-value="${project}"/>
        <crate implementation="java.io.File" default-value="${project.basedir}/kernels"/>
      </configuration>
    </mojo>
    <mojo>
      <goal>test</goal>
      <description>Runs the crate's tests.</description>
      <phase>test</phase>
      <implementation>dev.gangway.maven.TestMojo</implementation>
      <language>java</language>
      <instantiationStrategy>per-lookup</instantiationStrategy>
      <threadSafe>true</threadSafe>
      <parameters>
        <parameter>
          <name>project</name>
          <type>org.apache.maven.project.MavenProject</type>
          <editable>false</editable>
          <description>The project.</description>
        </parameter>
        <parameter>
          <name>crate</name>
          <type>java.io.File</type>
          <editable>true</editable>
          <description>The crate's folder.</description>
        </parameter>
        <parameter>
          <name>skip</name>
          <type>boolean</type>
          <editable>true</editable>
          <description>Skips them.</description>
        </parameter>
        <parameter>
          <name>skipTests</name>
          <type>boolean</type>
          <editable>true</editable>
          <description>Skips them.</description>
        </parameter>
      </parameters>
      <configuration>
        <project implementation="org.apache.maven.project.MavenProject" default-value="${project}"/>
        <crate implementation="java.io.File" default-value="${project.basedir}/kernels"/>
        <skip implementation="boolean" default-value="false">${maven.test.skip}</skip>
        <skipTests implementation="boolean" default-value="false">${skipTests}</skipTests>
      </configuration>
    </mojo>
  </mojos>
</plugin>
