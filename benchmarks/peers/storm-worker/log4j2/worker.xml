<?xml version="1.0" encoding="UTF-8"?>
<!-- Storm's jars bring no logging set-up, and without one a worker's errors are lost. -->
<Configuration>
  <Appenders>
    <File name="file" fileName="${sys:storm.log.dir}/${sys:storm.id}.log">
      <PatternLayout pattern="%d %p %c{1} %m%n"/>
    </File>
  </Appenders>
  <Loggers>
    <Root level="warn">
      <AppenderRef ref="file"/>
    </Root>
  </Loggers>
</Configuration>
