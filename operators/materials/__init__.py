"""Reading materials and images: proving one plain, or saying what its look depends on."""
