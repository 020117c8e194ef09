<!-- SPDX-License-Identifier: GPL-2.0 -->
<Server port="-1">
  <Service name="Catalina">
    <!-- The kernel keeps only 15 bytes of a thread's name. -->
    <Executor name="pool" namePrefix="w-" minSpareThreads="4" maxThreads="4"/>
    <Connector executor="pool" unixDomainSocketPath="${catalina.base}/socket"/>
    <Engine name="Catalina" defaultHost="localhost">
      <Host name="localhost" appBase="webapps" autoDeploy="false">
        <Valve className="org.apache.catalina.valves.AccessLogValve" directory="." prefix="log"
               rotatable="false" buffered="false" pattern="%{begin:msec}t %D %I %U%q"/>
      </Host>
    </Engine>
  </Service>
</Server>
