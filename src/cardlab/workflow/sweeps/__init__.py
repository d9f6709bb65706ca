"""Many runs at once: sweeps, studies, and the processes and clusters that run them."""
