# What the brake guard allows, and why.

uint8 CLEAR=0
uint8 LIMITED=1
uint8 STOPPED=2

std_msgs/Header header
uint8 state
string reason      # a sign's label, or the fault
uint32 track_id    # of that sign; 0 with none
float32 max_speed  # m/s forward; 0 when stopped, inf when clear
