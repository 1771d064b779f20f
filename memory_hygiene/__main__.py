from memory_hygiene.cli import main

raise SystemExit(main())
