# One sign, as one level of the hierarchy sees it.

uint32 track_id                   # the same in every frame that shows this sign
sensor_msgs/RegionOfInterest roi  # clipped to the frame
string label                      # "unknown" when this level is unsure
int32 class_id                    # -1 when unknown
float32 confidence
bool urgent                       # follows the label; an unknown sign keeps the answer of the level above
float32 distance                  # metres; NaN unless sign_size_m is set and the camera is calibrated
