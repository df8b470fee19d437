# Bosch Future Mobility Challenge: preset:=bfmc. Your own params_file goes over it.
# Check it against this year's regulations.

/**/perception:
  ros__parameters:
    sign_size_m: 0.06

/**/brake_guard:
  ros__parameters:
    # Traffic keeps right, in lanes of about 35 cm. The signs stand just beside them.
    sign_side: right
    max_sign_offset_m: 0.5
    # The lowest speed that is allowed in the city.
    creep_speed: 0.2
    actions:
      crosswalk: creep

/**/simulator:
  ros__parameters:
    sign_size_m: 0.06
