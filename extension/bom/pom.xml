<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- No parent: whoever imports this would get the parent's versions of Hibernate, JUnit and the drivers too. -->
  <groupId>io.cdioutbox</groupId>
  <artifactId>cdi-outbox-bom</artifactId>
  <version>1.1.0</version>
  <packaging>pom</packaging>
  <description>One version for all of cdi-outbox's jars.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.cdioutbox</groupId>
        <artifactId>cdi-outbox</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.cdioutbox</groupId>
        <artifactId>cdi-outbox-dashboard</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.cdioutbox</groupId>
        <artifactId>cdi-outbox-jms</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.cdioutbox</groupId>
        <artifactId>cdi-outbox-kafka</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.cdioutbox</groupId>
        <artifactId>cdi-outbox-redis</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.cdioutbox</groupId>
        <artifactId>cdi-outbox-testing</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <!-- So that "mvn spotless:apply" runs over all modules. -->
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
        </plugin>
      </plugins>
    </pluginManagement>
  </build>
</project>
