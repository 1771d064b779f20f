"""Routes, commands, targets and tables. Each group is one project with a page for each line, scanned once."""

import json

import pytest

from memory_hygiene.repo.command_readers import COMMANDS
from memory_hygiene.repo.route_readers import ROUTES
from memory_hygiene.repo.route_table import SAME, RouteTable
from tests.drift.before_after import changed, commit_change, rewritten, write_before

RULES = ("route-changed", "command-gone", "script-gone", "schema-changed")


def outcomes(project, files, lines):
    """`files` maps a path to its text, or to its texts before and after. Gives each line's repair, "error" or ""."""
    write_before(project, files)
    project.commit("Start", age=60)
    for number, line in enumerate(lines):
        project.page(f"p{number}.md", line, age=50)
    project.commit("Take notes", age=50)
    commit_change(project, files)
    said = dict.fromkeys(lines, "")
    for each in project.scan().findings:
        assert "is a bug" not in each.message
        if each.rule in RULES and each.severity == "error":
            said[[*lines][int(each.path.stem[1:])]] = rewritten(each) or "error"
    return said


SERVERS = {
    "fastapi": (
        {
            "main.py": 'from api import users\napp.include_router(users.router, prefix=f"{cfg.API}/users")',
            "api/users.py": 'router = APIRouter()\n@router.get("")\ndef a(): ...\n@router.put("/{id}")\ndef b(): ...',
        },
        "GET /users, PUT /users/*",
    ),
    "flask": (
        {"v.py": 'bp = Blueprint("a", __name__, url_prefix="/a")\n@bp.route("/<int:n>", methods=["GET", "POST"])\n'},
        "GET /a/*, POST /a/*",
    ),
    "django": (
        {
            "site/urls.py": 'urlpatterns = [path("shop/", include("shop.urls"))]',
            "shop/urls.py": 'urlpatterns = [path("cart/<int:pk>/", views.cart)]',
        },
        "ANY /shop/cart/*",
    ),
    "express": (
        {
            "app.js": "const carts = require('./routes/carts')\napp.use('/api/carts', auth(), carts)\n",
            "routes/carts.js": "router.delete('/:id', drop)\nrouter.route('/')\n  .get(a)\n  .post(b)\n"
            "// router.get('/old', a)\naxios.get('/theirs', {})\n",
        },
        "DELETE /api/carts/*, GET /api/carts, POST /api/carts",
    ),
    "hono": ({"a.ts": "const x = new Hono().basePath('/b')\n  .get('/c', h)\n  .put('/d', h)"}, "GET /b/c, PUT /b/d"),
    "fastify": (
        {"a.ts": "app.route({ method: ['GET', 'PUT'], url: '/a', handler })\napp.get('/b', h)"},
        "GET /a, GET /b, PUT /a",
    ),
    "nest": (
        {
            "c.ts": "@Controller('cats')\nexport class C {\n"
            "  @Get()\n  all() {}\n  @Patch(':id')\n  async one(@Body() b) {}\n}"
        },
        "GET /cats, PATCH /cats/*",
    ),
    "next": (
        {"app/(x)/api/a/[id]/route.ts": "export async function GET() {}\nexport { h as POST }"},
        "GET /api/a/*, POST /api/a/*",
    ),
    "sveltekit": ({"src/routes/a/+server.ts": "export const PUT = h"}, "PUT /a"),
    "spring": (
        {
            "C.java": '@RestController\n@RequestMapping("/a")\npublic class C {\n  @GetMapping\n  public A all() {}\n'
            '  @RequestMapping(value = "/{id}", method = RequestMethod.PUT)\n  @Valid\n  public A put() {}\n}'
        },
        "GET /a, PUT /a/*",
    ),
    "ktor": (
        {"R.kt": 'route("/a") {\n  get { }\n  post("{id}") {\n  }\n}\nget("/b") { }'},
        "GET /a, GET /b, POST /a/*",
    ),
    "aspnet": (
        {
            "C.cs": '[Route("api/[controller]")]\npublic class CatsController : B\n{\n'
            '  [HttpPut("{id:int}")]\n  public R Put() {}\n}',
            "Program.cs": 'var g = app.MapGroup("/g");\ng.MapPost("/x", H);',
        },
        "POST /g/x, PUT /api/cats/*",
    ),
    "go": (
        {
            "a.go": 'mux.HandleFunc("GET /a/{id}", h)\nr.HandleFunc("/b", h).Methods("PUT")\n'
            'v := r.Group("/v")\nv.POST("/c", h)',
            "b.go": 'r.Route("/d", func(r chi.Router) {\n\tr.Get("/e", h)\n})\nresp := http.Get("/theirs")',
        },
        "GET /a/*, GET /d/e, POST /v/c, PUT /b",
    ),
    "rust": (
        {"a.rs": 'Router::new()\n  .route("/a/:id", get(a).put(b))\n', "b.rs": '#[post("/b")]\nasync fn b() {}'},
        "GET /a/*, POST /b, PUT /a/*",
    ),
    "rails": (
        {
            "config/routes.rb": "namespace :admin do\n  resources :cats, only: %i[index destroy] do\n"
            "    member do\n      post :feed\n    end\n    get :lost, on: :collection\n  end\nend\n"
        },
        "DELETE /admin/cats/*, GET /admin/cats, GET /admin/cats/lost, POST /admin/cats/*/feed",
    ),
    "laravel": (
        {"routes/api.php": "Route::prefix('a')->group(function () {\n  Route::put('/b/{id}', [C::class, 'b']);\n});"},
        "PUT /api/a/b/*",
    ),
    "symfony": (
        {
            "C.php": "#[Route('/a')]\nclass C {\n"
            "  #[Route('/b', name: 'b', methods: ['POST'])]\n  public function b() {}\n}"
        },
        "POST /a/b",
    ),
}


@pytest.mark.parametrize("name", SERVERS)
def test_the_routes_of_a_framework(name):
    files, expected = SERVERS[name]
    declared = {path: ROUTES.read(path, text) for path, text in files.items()}
    table, paths = RouteTable(declared), {each.split()[1].replace("*", ":id") for each in expected.split(", ")}
    found = {route for path in (*paths, "/theirs", "/old") for fit, route in table.fitting(path) if fit == SAME}
    assert ", ".join(sorted(f"{each.method} /{'/'.join(each.parts)}" for each in found)) == expected


ORDERS = """router = APIRouter(prefix="/orders")
@router.put("/{order_id}")
def change(): ...
@router.get("/open/count")
def count(): ...
@router.post("/export")
def export(): ...
@router.get("/search")
def search(): ...
"""
APP = "const carts = require('./routes/carts')\napp.use('/v1/carts', carts)\napp.get('/legacy/feed', feed)\n"


def test_routes(project):
    files = {
        "api/orders.py": (ORDERS, ORDERS.replace(".put", ".patch").replace("/export", "/dump")),
        "web/app.js": (
            APP,
            APP.replace("v1", "v2").replace("app.get('/legacy/feed', feed)", "serve('/legacy/feed', feed)"),
        ),
        "web/routes/carts.js": "router.get('/:id', show)\n",
        "web/routes/bad.js": ("router.get('/broken/page', show)\n", "router.get(((( '/x"),
        "site/app/plans/page.tsx": ("export default 1\n", None),
        "tests/test_api.py": '@app.post("/orders/export")\ndef fake(): ...\n',
    }
    lines = {
        "Change an order with `PUT /orders/{id}`.": "PATCH",
        "| Method | Path |\n|---|---|\n| PUT | `/orders/:id` |": "PATCH",
        "## POST /orders/export\n\nGives a file.": "error",
        "Endpoints:\n\n```\nPOST /orders/export\n```": "error",
        "Exports come from `/orders/export`.": "error",
        "The price list is at /plans for all visitors.": "error",
        "Carts are read with `GET /v1/carts/42/` or `GET /v1/carts/{id}`.": "error",
        "The badge calls `DELETE /orders/open/count`.": "error",
        "The badge calls `GET /api/orders/open/count?x=1`.": "",
        "We removed `POST /orders/export`.": "",
        "We will add `DELETE /orders/open/count`.": "",
        "`DELETE /orders/open/count` answers 405.": "",
        "The bank has `POST /orders/search`, `GET /accounts` and `GET /cards`.": "",
        "Readers poll `GET /legacy/feed`.": "",
        "Readers poll `GET /broken/page`.": "",
        "All of it is below `/orders`.": "",
    }
    assert outcomes(project, files, lines) == lines


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("a.py", '@cli.command()\n@click.option("-n", "--dry-run")\ndef sync_all(): ...', "dry-run sync-all"),
        ("a.py", 'import typer\n@app.command("go")\ndef f(max_age: int = typer.Option(1)): ...', "go max-age"),
        ("a.ts", "program.command('push <dir>').option('-f, --force')\nyargs.option('deep', {})", "deep force push"),
        ("a.go", 'c := &cobra.Command{\n\tUse:   "up [x]",\n}\nc.Flags().BoolVarP(&x, "wait", "w")', "up wait"),
        (
            "a.rs",
            "#[derive(Subcommand)]\nenum C {\n    DryRun {\n        #[arg(long)]\n        max_age: u8,\n    },\n}",
            "dry-run max-age",
        ),
        ("A.php", "protected $signature = 'mail:send {user} {--queue=}';", "mail:send queue"),
        ("a.sh", 'case "$1" in\n  up|down) x ;;\n  -q|--quiet) y ;;\nesac', "-q down quiet up"),
    ],
)
def test_the_commands_of_a_library(path, text, expected):
    assert " ".join(sorted({each.name for each in COMMANDS.read(path, text)})) == expected


def package(name, *scripts):
    return json.dumps({"name": name, "scripts": dict.fromkeys(scripts, "x")})


def test_commands_and_targets(project):
    cli = 'import argparse\nsub.add_parser("check")\nsub.add_parser("sync")\n'
    cli += 'p.add_argument("--fast")\np.add_argument("--all")\n'
    files = {
        "pyproject.toml": changed(
            '[project.scripts]\nops = "ops.cli:main"\nold-ops = "ops.cli:old"\n', 'old-ops = "ops.cli:old"'
        ),
        "ops/cli.py": (cli, 'import argparse\nsub.add_parser("check")\n'),
        "ops/options.py": (None, 'p.add_argument("--all")\n'),
        "ops/__main__.py": "from ops import cli\n",
        "shop/management/commands/seed.py": ("x = 1\n", None),
        "scripts/ship.sh": changed('case "$1" in\n  --prod) a ;;\n  --dry) b ;;\nesac\n', "  --prod) a ;;\n"),
        "package.json": package("top", "lint", "build"),
        "web/package.json": (package("@shop/web", "dev", "build"), package("@shop/web", "dev")),
        "docs/Makefile": changed("html:\n\tx\npdf:\n\tx\n", "pdf:\n\tx\n"),
        "Rakefile": changed("namespace :db do\n  task :wipe do\n  end\nend\n", "wipe", "clear"),
        "mise.toml": changed("[tasks.bundle]\nrun = 'x'\n", "bundle", "pack"),
        "noxfile.py": changed("@nox.session\ndef typing(s): ...\n", "typing", "types"),
        "settings.gradle": changed("include ':app', ':wear'\n", ", ':wear'"),
        "tool/Cargo.toml": changed('[package]\nname = "shop-tool"\n', "shop-tool", "shop-cli"),
        "compose.yml": changed("services:\n  db:\n    image: x\n  worker:\n    image: y\n", "worker", "jobs"),
    }
    wrong = (
        *("ops sync push", "uv run ops check --fast", "python -m ops sync", "old-ops check", "python manage.py seed"),
        *(
            "./scripts/ship.sh --prod",
            "pnpm --filter @shop/web build",
            "npm run build -w web",
            "cd web && npm run build",
        ),
        *("make -C docs html pdf", "bundle exec rake db:wipe", "mise run bundle", "nox -s typing"),
        *("./gradlew :wear:assemble", "cargo test -p shop-tool", "docker compose logs -f worker", "npm run typecheck"),
    )
    right = (
        *("ops check --all", "ops check sync-dir", "rsync --fast", "./scripts/ship.sh --dry", "npm run build"),
        *("pnpm -F @shop/web dev", "make sure", "rake db:migrate", "./gradlew :app:test", "docker compose up -d db"),
        *("pnpm tsc", "npm run <name>", "npm run dev", "cd ../other && npm run typecheck", "python manage.py migrate"),
    )
    lines = {f"The nightly job runs `{each}`.": "error" * (each in wrong) for each in (*wrong, *right)}
    lines |= {"We removed `ops sync`.": "", "There is no `npm run typecheck`.": ""}
    assert outcomes(project, files, lines) == lines


def test_tables_and_columns(project):
    first = "".join(
        f"CREATE TABLE {each} (id int, net_amount int, note_text text);\n"
        for each in ("orders", "carts", "old_logs", "tags")
    )
    later = (
        'DROP TABLE IF EXISTS old_logs;\nALTER TABLE "carts" RENAME TO baskets;\n'
        "ALTER TABLE orders RENAME COLUMN net_amount TO total, DROP COLUMN note_text;\n"
        "CREATE TABLE new_tags (id int); DROP TABLE tags; ALTER TABLE new_tags RENAME TO tags;\n"
        "-- +goose Down\nDROP TABLE orders;\n"
    )
    alembic = "revision = '{}'\ndown_revision = {}\ndef upgrade():\n    op.{}\n"
    alembic += "def downgrade():\n    op.drop_table('kept_rows')\n"
    files = {
        "migrations/9_start.sql": first,
        "migrations/10_tidy.sql": (None, later),
        "migrations/10_tidy.down.sql": (None, "DROP TABLE baskets;"),
        "db/migrate/1_a.rb": "create_table :cats do |t|\n  t.string :pet_name\nend\n",
        "db/migrate/2_b.rb": (None, "remove_column :cats, :pet_name, :string\n"),
        "alembic/versions/ff_a.py": alembic.format(
            "ff", None, "create_table('job_runs'); op.create_table('kept_rows')"
        ),
        "alembic/versions/aa_b.py": (None, alembic.format("aa", "'ff'", "rename_table('job_runs', 'runs')")),
        "database/migrations/1_a.php": "<?php Schema::create('bills', function ($table) { $table->date('due_on'); });",
        "database/migrations/2_b.php": (
            None,
            "<?php Schema::table('bills', function ($table) { $table->dropColumn('due_on'); });",
        ),
    }
    lines = {
        "Events go to the `old_logs` table.": "error",
        "The `carts` table holds what is picked.": "baskets",
        "The sum is in `orders.net_amount`.": "orders.total",
        "The pet_name column is required.": "error",
        "| Table | Holds |\n|---|---|\n| `job_runs` | one row a run |": "runs",
        "Reminders go by `bills.due_on`.": "error",
        "The `note_text` column is free text.": "",
        "The tables are `orders`, `tags`, `baskets` and `kept_rows`.": "",
        "We dropped the `old_logs` table.": "",
        "The database is slow for `carts` of many items.": "",
    }
    assert outcomes(project, files, lines) == lines
