"""Values, rules, settings, errors, limits, the cache and durable writes."""
