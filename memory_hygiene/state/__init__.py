"""What is kept between runs: ledgers, plans and logs. Every format has a version."""
