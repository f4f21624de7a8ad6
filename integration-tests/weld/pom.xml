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

  <artifactId>cdi-outbox-weld-tests</artifactId>
  <description>The extension on Weld, Narayana and a real PostgreSQL, through its public API.</description>

  <properties>
    <!-- Aggregates use Hibernate's SPI, so their tests run on these as well as on the version that is compiled against. -->
    <hibernate.oldest>6.2.13.Final</hibernate.oldest>
    <hibernate.newest>7.4.17.Final</hibernate.newest>
    <!-- Many of the tests wait for a timeout or a poll, so two JVMs finish sooner. -->
    <forkCount>2</forkCount>
  </properties>

  <dependencies>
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
      <groupId>jakarta.enterprise.concurrent</groupId>
      <artifactId>jakarta.enterprise.concurrent-api</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.eclipse.persistence</groupId>
      <artifactId>org.eclipse.persistence.jpa</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-sdk</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.opentelemetry</groupId>
      <artifactId>opentelemetry-sdk-testing</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.eclipse.microprofile.health</groupId>
      <artifactId>microprofile-health-api</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>
          <!-- Most of these tests provoke failures, which are logged. -->
          <redirectTestOutputToFile>true</redirectTestOutputToFile>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Not with -Dtest, which would make each of these run the named tests again. -->
      <id>other-hibernates</id>
      <activation>
        <property>
          <name>!test</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <execution>
                <id>hibernate-oldest</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <includes>
                    <include>**/HibernateAggregateTest.java</include>
                  </includes>
                  <reportNameSuffix>hibernate-oldest</reportNameSuffix>
                  <systemPropertyVariables>
                    <expected.hibernate>${hibernate.oldest}</expected.hibernate>
                  </systemPropertyVariables>
                  <classpathDependencyExcludes>
                    <exclude>org.hibernate.orm:hibernate-core</exclude>
                    <exclude>org.hibernate.common:hibernate-commons-annotations</exclude>
                    <exclude>jakarta.persistence:jakarta.persistence-api</exclude>
                  </classpathDependencyExcludes>
                  <additionalClasspathDependencies>
                    <dependency>
                      <groupId>org.hibernate.orm</groupId>
                      <artifactId>hibernate-core</artifactId>
                      <version>${hibernate.oldest}</version>
                    </dependency>
                  </additionalClasspathDependencies>
                </configuration>
              </execution>
              <execution>
                <id>hibernate-newest</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <includes>
                    <include>**/HibernateAggregateTest.java</include>
                  </includes>
                  <reportNameSuffix>hibernate-newest</reportNameSuffix>
                  <systemPropertyVariables>
                    <expected.hibernate>${hibernate.newest}</expected.hibernate>
                  </systemPropertyVariables>
                  <classpathDependencyExcludes>
                    <exclude>org.hibernate.orm:hibernate-core</exclude>
                    <exclude>org.hibernate.common:hibernate-commons-annotations</exclude>
                    <exclude>jakarta.persistence:jakarta.persistence-api</exclude>
                  </classpathDependencyExcludes>
                  <additionalClasspathDependencies>
                    <dependency>
                      <groupId>org.hibernate.orm</groupId>
                      <artifactId>hibernate-core</artifactId>
                      <version>${hibernate.newest}</version>
                    </dependency>
                  </additionalClasspathDependencies>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
