<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.cdioutbox</groupId>
    <artifactId>cdi-outbox-jars</artifactId>
    <version>1.1.0</version>
  </parent>

  <artifactId>cdi-outbox-redis</artifactId>
  <description>Keeps the outbox's leases in Redis.</description>

  <properties>
    <module.name>io.cdioutbox.redis</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.cdioutbox</groupId>
      <artifactId>cdi-outbox</artifactId>
    </dependency>
    <dependency>
      <groupId>redis.clients</groupId>
      <artifactId>jedis</artifactId>
      <version>8.0.2</version>
    </dependency>
    <dependency>
      <groupId>jakarta.enterprise</groupId>
      <artifactId>jakarta.enterprise.cdi-api</artifactId>
      <scope>provided</scope>
    </dependency>

    <dependency>
      <groupId>io.cdioutbox</groupId>
      <artifactId>cdi-outbox</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.cdioutbox</groupId>
      <artifactId>cdi-outbox-testing</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.cdioutbox</groupId>
      <artifactId>cdi-outbox-databases</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
