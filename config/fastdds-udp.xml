<?xml version="1.0" encoding="UTF-8"?>
<!-- For the brake guard: UDP only, open to the network. A process that is killed while it holds
     a shared-memory port's lock can block that port's other users for seconds. -->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>network</transport_id>
        <type>UDPv4</type>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="udp" is_default_profile="true">
      <rtps>
        <userTransports><transport_id>network</transport_id></userTransports>
        <useBuiltinTransports>false</useBuiltinTransports>
      </rtps>
    </participant>
  </profiles>
</dds>
