"""AWS, Compute Engine and Scaleway Load Balancer, emulated on loopback."""
