"""Questions for a model about what no check settles, the checking of its answers, and the ways to reach one."""
