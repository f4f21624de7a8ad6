<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.cdioutbox</groupId>
    <artifactId>cdi-outbox-parent</artifactId>
    <version>1.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>cdi-outbox-newcomer</artifactId>
  <description>Builds projects that know only the installed jars and their BOM, as a new user's do, and follows the tutorial.</description>

  <properties>
    <invoker.phase>integration-test</invoker.phase>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.cdioutbox</groupId>
      <artifactId>cdi-outbox-bom</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
    </dependency>
    <dependency>
      <groupId>io.cdioutbox</groupId>
      <artifactId>cdi-outbox-dashboard</artifactId>
    </dependency>
    <dependency>
      <groupId>io.cdioutbox</groupId>
      <artifactId>cdi-outbox-testing</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-invoker-plugin</artifactId>
        <version>3.10.1</version>
        <configuration>
          <skipInstallation>${skipTests}</skipInstallation>
          <skipInvocation>${skipTests}</skipInvocation>
          <localRepositoryPath>${project.build.directory}/repository</localRepositoryPath>
          <cloneProjectsTo>${project.build.directory}/it</cloneProjectsTo>
          <settingsFile>src/it/settings.xml</settingsFile>
          <mergeUserSettings>true</mergeUserSettings>
          <goals>
            <goal>verify</goal>
          </goals>
          <postBuildHookScript>verify</postBuildHookScript>
          <failIfNoProjects>true</failIfNoProjects>
          <streamLogsOnFailures>true</streamLogsOnFailures>
        </configuration>
        <executions>
          <execution>
            <phase>${invoker.phase}</phase>
            <goals>
              <goal>install</goal>
              <goal>run</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <!-- After the invoker, which installs the jars that the tutorial needs. -->
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
          <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
          <systemPropertyVariables>
            <maven.home>${maven.home}</maven.home>
            <outer.repository>${settings.localRepository}</outer.repository>
            <inner.repository>${project.build.directory}/repository</inner.repository>
            <outbox.version>${project.version}</outbox.version>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <!-- These builds run no tests, and need not download the plugin. -->
  <profiles>
    <profile>
      <id>demo</id>
      <properties>
        <invoker.phase>none</invoker.phase>
      </properties>
    </profile>
    <profile>
      <id>benchmark</id>
      <properties>
        <invoker.phase>none</invoker.phase>
      </properties>
    </profile>
  </profiles>
</project>
