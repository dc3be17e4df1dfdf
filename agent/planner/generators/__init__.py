"""One generator for each kind of gesture. Each turns an intent into an untimed path of hand poses."""
