"""Reading materials and images, to prove a material plain or find what it depends on."""
