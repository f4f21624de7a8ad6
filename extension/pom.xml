<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.cdioutbox</groupId>
    <artifactId>cdi-outbox-parent</artifactId>
    <version>1.1.0</version>
  </parent>

  <artifactId>cdi-outbox-jars</artifactId>
  <packaging>pom</packaging>
  <description>How the jars that users get are packaged: with a module name, sources and Javadoc.</description>

  <properties>
    <!-- When sources and Javadoc are packaged. Unlike a skip flag, "none" does not even download their plugins. -->
    <attachments.phase>package</attachments.phase>
    <javadoc.phase>${attachments.phase}</javadoc.phase>
  </properties>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <executions>
            <execution>
              <id>default-jar</id>
              <configuration>
                <archive>
                  <manifest>
                    <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
                  </manifest>
                  <manifestEntries>
                    <Automatic-Module-Name>${module.name}</Automatic-Module-Name>
                  </manifestEntries>
                </archive>
              </configuration>
            </execution>
          </executions>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
        <version>3.4.0</version>
        <executions>
          <execution>
            <phase>${attachments.phase}</phase>
            <goals>
              <goal>jar-no-fork</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <version>3.12.0</version>
        <configuration>
          <sourceFileExcludes>
            <exclude>**/internal/**</exclude>
            <!-- Public only so that a container can create them. -->
            <exclude>**/DashboardServlet.java</exclude>
            <exclude>**/EclipseLinkTransactions.java</exclude>
            <exclude>**/RedisExtension.java</exclude>
          </sourceFileExcludes>
          <additionalOptions>
            <!-- Public classes may use internal ones, which must resolve though they get no page. -->
            <option>-sourcepath "${project.build.sourceDirectory}"</option>
          </additionalOptions>
          <doclint>all,-missing</doclint>
          <!-- The class path: the jars have module names, but no descriptors. -->
          <legacyMode>true</legacyMode>
          <detectOfflineLinks>false</detectOfflineLinks>
          <bottom>Licensed under the Apache License 2.0.</bottom>
          <notimestamp>true</notimestamp>
          <quiet>true</quiet>
          <additionalJOptions>
            <option>-J-XX:TieredStopAtLevel=1</option>
            <option>-J-XX:+UseSerialGC</option>
          </additionalJOptions>
        </configuration>
        <executions>
          <execution>
            <phase>${javadoc.phase}</phase>
            <goals>
              <goal>jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>quick</id>
      <activation>
        <property>
          <name>quick</name>
        </property>
      </activation>
      <properties>
        <javadoc.phase>none</javadoc.phase>
      </properties>
    </profile>
    <profile>
      <id>demo</id>
      <properties>
        <attachments.phase>none</attachments.phase>
      </properties>
    </profile>
    <profile>
      <id>benchmark</id>
      <properties>
        <attachments.phase>none</attachments.phase>
      </properties>
    </profile>
  </profiles>
</project>
