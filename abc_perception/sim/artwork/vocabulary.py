"""The labels of all that can be drawn. A label's place is its class id in the shipped model."""

# fmt: off
GTSRB_LABELS = (
    'speed_limit_20', 'speed_limit_30', 'speed_limit_50', 'speed_limit_60', 'speed_limit_70',
    'speed_limit_80', 'end_speed_limit_80', 'speed_limit_100', 'speed_limit_120', 'no_overtaking',
    'no_overtaking_lorries', 'priority_at_next_junction', 'priority_road', 'yield', 'stop',
    'no_vehicles', 'no_lorries', 'no_entry', 'general_danger', 'bend_left', 'bend_right',
    'double_bend', 'uneven_road', 'slippery_road', 'road_narrows_right', 'road_works',
    'traffic_signals', 'pedestrians', 'children', 'cyclists', 'ice', 'wild_animals',
    'end_all_limits', 'turn_right', 'turn_left', 'ahead_only', 'ahead_or_right', 'ahead_or_left',
    'keep_right', 'keep_left', 'roundabout', 'end_no_overtaking', 'end_no_overtaking_lorries',
)
LIGHTS = ('red_light', 'yellow_light', 'green_light')
LABELS = (
    *GTSRB_LABELS, *LIGHTS,
    'parking', 'crosswalk', 'one_way', 'motorway', 'end_motorway', 'expressway', 'end_expressway',
    'sharp_turn_left', 'sharp_turn_right', 'speed_limit_10', 'speed_limit_40', 'speed_limit_90',
    'end_zone', 'give_way_to_oncoming', 'uphill', 'downhill', 'roundabout_ahead', 'tunnel',
)
# fmt: on
