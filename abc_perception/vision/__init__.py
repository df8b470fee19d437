"""The steps that find, box and track signs in a picture. `Pipeline` joins them."""
