# What one level of the hierarchy says about one camera frame. It is sent also when no sign is in view.

uint8 OK=0
uint8 BAD_FRAME=1  # unreadable, or featureless as with a covered lens
uint8 NO_CAMERA=2  # no new frame in time

std_msgs/Header header  # the camera frame's own, unchanged
uint64 frame_seq        # joins the levels of a frame, even when stamps are zero
uint32 image_width
uint32 image_height
uint8 status
uint8 level             # 1 is the coarsest
uint8 level_count
bool urgent             # a sign is urgent at this level, or status isn't OK

# The sign that matters most: urgent first, then the largest.
string label            # "" with no sign
int32 class_id          # -1 with no sign, or when the label is "unknown"
float32 confidence

SignPrediction[] signs  # in the same order at every level of a frame

builtin_interfaces/Duration processing_time  # from receiving the frame to this publication, on the steady clock
