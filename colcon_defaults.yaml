# colcon doesn't look inside a package, so it must be told about the nested abc_msgs.
build:
  base-paths: [., abc_msgs]
list:
  base-paths: [., abc_msgs]
test:
  base-paths: [., abc_msgs]
