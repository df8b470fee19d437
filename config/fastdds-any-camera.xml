<?xml version="1.0" encoding="UTF-8"?>
<!-- fastdds-large-frames.xml, for a process that reads a camera with stock settings. That camera's
     own shared-memory segment is too small for a frame, and no reader can enlarge it. So these
     readers ask to be sent to by UDP, into a buffer as large as net.core.rmem_max allows. -->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>shared_memory</transport_id>
        <type>SHM</type>
        <segment_size>16777216</segment_size>
      </transport_descriptor>
      <transport_descriptor>
        <transport_id>network</transport_id>
        <type>UDPv4</type>
        <receiveBufferSize>16777216</receiveBufferSize>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="any_camera" is_default_profile="true">
      <rtps>
        <userTransports>
          <transport_id>shared_memory</transport_id>
          <transport_id>network</transport_id>
        </userTransports>
        <useBuiltinTransports>false</useBuiltinTransports>
      </rtps>
    </participant>
    <data_reader profile_name="by_udp" is_default_profile="true">
      <unicastLocatorList><locator><udpv4/></locator></unicastLocatorList>
    </data_reader>
    <!-- ROS gives this reader a port of its own, which Fast DDS refuses beside a locator. -->
    <data_reader profile_name="ros_discovery_info"/>
  </profiles>
</dds>
