<?xml version="1.0"?>
<package format="3">
  <name>abc_perception</name>
  <version>0.1.0</version>
  <description>Traffic-sign perception for miniature self-driving cars that reports urgent signs first.</description>
  <maintainer email="maintainers@abc-perception.invalid">abc_perception maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>abc_msgs</exec_depend>
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-opencv</exec_depend>
  <exec_depend>python3-pil</exec_depend>
  <exec_depend>python3-ruamel.yaml</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>

  <test_depend>ackermann_msgs</test_depend>
  <test_depend>cv_bridge</test_depend>
  <test_depend>launch_testing</test_depend>
  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>vision_msgs</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
