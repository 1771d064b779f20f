import random
import subprocess
import sys
from textwrap import dedent

import pytest

from memory_hygiene.repo.definitions import language_of, parse

# A source, and for each definition: kind, qualified name, lines, (parameters), = value, [members].
SAMPLES = {
    "shop.py": (
        '''
        """def in_docstring(): ..."""
        from enum import Enum
        TIMEOUT: int = -45  # OTHER = 1
        MAX_BYTES = 2 * 1024
        label = f"{TIMEOUT}s"
        LIMITS = {"free": 1, "paid": None}
        class Role(str, Enum):
            ADMIN = "admin"
            def title(self): ...
        class Cart:
            size = 0
            def __init__(self, owner, /, *items, rush: bool = False, **extra):
                self.open = True
                total = 0
            @classmethod
            async def load(cls, key):
                def check(row): ...
        ''',
        """
        constant TIMEOUT 3-3 = -45
        constant MAX_BYTES 4-4
        variable label 5-5
        constant LIMITS 6-6 [free paid]
        key LIMITS.free 6-6 = 1
        key LIMITS.paid 6-6 = None
        enum Role 7-9 [ADMIN]
        member Role.ADMIN 8-8 = admin
        method Role.title 9-9 ()
        class Cart 10-17 [size __init__ open load]
        field Cart.size 11-11 = 0
        method Cart.__init__ 12-14 (owner items rush extra)
        field Cart.open 13-13 = True
        method Cart.load 15-17 (key)
        function Cart.load.check 17-17 (row)
        """,
    ),
    "shop.ts": (
        """
        import { a } from './a';
        export const PORT = 3001, modes = ['on', 'off'] as const;
        const all = [...modes, 'auto'];
        export const load = async (id: string, { force }: Options, ...rest) => { let tries = 0; };
        enum Role { Admin, Guest = 'guest' }
        type Size = 's' | 'm' | 'l';
        type Wide = Item & { width: number };
        interface Item { id: string; price(tax?: number): number }
        namespace Shop.Core {
          class Cart { constructor(private owner: string) {} add = item => 1 }
        }
        """,
        """
        constant PORT 2-2 = 3001
        constant modes 2-2 [on off]
        constant all 3-3
        function load 4-4 (id _ rest)
        enum Role 5-5 [Admin Guest]
        member Role.Admin 5-5
        member Role.Guest 5-5 = guest
        type Size 6-6 [s m l]
        type Wide 7-7
        field Wide.width 7-7
        type Item 8-8 [id price]
        field Item.id 8-8
        method Item.price 8-8 (tax)
        module Shop.Core 9-11
        class Shop.Core.Cart 10-10 [constructor owner add]
        method Shop.Core.Cart.constructor 10-10 (owner)
        field Shop.Core.Cart.owner 10-10
        method Shop.Core.Cart.add 10-10 (item)
        """,
    ),
    "shop.jsx": (
        """
        const fs = require('fs'), { join } = require('path');
        const { get, post } = routes();
        let note = `function inString() {}`;
        exports.save = function (cart, force = false) {};
        exports.note = note;
        Cart.prototype.clear = function () {};
        function Page(props) { return <p>const x = 1</p>; }
        """,
        """
        constant get 2-2
        constant post 2-2
        variable note 3-3 = function inString() {}
        function save 4-4 (cart force)
        method Cart.clear 6-6 ()
        function Page 7-7 (props)
        """,
    ),
    "Row.tsx": (
        """
        export const Row = memo((props: Props) => {
          const onPick = useCallback((id) => pick(id), []);
          return <li style={{ margin: 0 }} />;
        });
        """,
        """
        function Row 1-4 (props)
        function Row.onPick 2-2 (id)
        """,
    ),
    "shop.go": (
        """
        package shop
        const Port, Host = 80, "local"
        var modes = []string{"on", "off"}
        var _ Store = (*Cart)(nil)
        type Cart[T any] struct { Owner string }
        type Store interface { Save(int) error }
        func (c *Cart[T]) Add(a, b int, rest ...T) {}
        """,
        """
        constant Port 2-2 = 80
        constant Host 2-2 = local
        variable modes 3-3 [on off]
        type Cart 5-5 [Owner Add]
        field Cart.Owner 5-5
        type Store 6-6 [Save]
        method Store.Save 6-6 (_)
        method Cart.Add 7-7 (a b rest)
        """,
    ),
    "shop.rs": (
        """
        use std::fmt;
        const MODES: &[&str] = &["on", r#"off"#];
        static LIMIT: u32 = 1_000u32;
        mod shop {
            enum Role { Admin = 1, Guest }
            struct Cart<T> { owner: T }
            impl<T> Store for Cart<T> { fn save(&mut self, mut force: bool) {} }
        }
        """,
        """
        constant MODES 2-2 [on off]
        constant LIMIT 3-3 = 1_000u32
        module shop 4-8
        enum shop.Role 5-5 [Admin Guest]
        member shop.Role.Admin 5-5 = 1
        member shop.Role.Guest 5-5
        type shop.Cart 6-6 [owner save]
        field shop.Cart.owner 6-6
        method shop.Cart.save 7-7 (force)
        """,
    ),
    "Cart.java": (
        """
        package shop;
        class Cart {
            static final long limit = 10L;
            List<String> modes = List.of("on", "off");
            void add(Item item, String... tags) { int count = 0; }
            enum Role { ADMIN("admin"), GUEST }
        }
        record Item(int price) {}
        """,
        """
        class Cart 2-7 [limit modes add]
        constant Cart.limit 3-3 = 10L
        field Cart.modes 4-4 [on off]
        method Cart.add 5-5 (item tags)
        enum Cart.Role 6-6 [ADMIN GUEST]
        member Cart.Role.ADMIN 6-6 = admin
        member Cart.Role.GUEST 6-6
        class Item 8-8 [price]
        field Item.price 8-8
        """,
    ),
    "Cart.kt": (
        """
        val modes = listOf("on", "off")
        var margin = 16.dp
        class Cart(val owner: String = "me", seed: Int) {
            companion object {
                const val limit = 10
            }
            fun add(item: Item, vararg tags: String) = "$item"
        }
        enum class Role { ADMIN, GUEST }
        """,
        """
        constant modes 1-1 [on off]
        variable margin 2-2
        class Cart 3-8 [owner limit add]
        field Cart.owner 3-3 = me
        constant Cart.limit 5-5 = 10
        method Cart.add 7-7 (item tags)
        enum Role 9-9 [ADMIN GUEST]
        member Role.ADMIN 9-9
        member Role.GUEST 9-9
        """,
    ),
    "Cart.swift": (
        """
        let limit = 10
        struct Cart { var modes = ["on", "off"] }
        extension Cart {
            func add(_ item: Item, to list: List) {}
        }
        enum Role: String { case admin = "root" }
        """,
        """
        constant limit 1-1 = 10
        type Cart 2-2 [modes add]
        field Cart.modes 2-2 [on off]
        method Cart.add 4-4 (item to)
        enum Role 6-6 [admin]
        member Role.admin 6-6 = root
        """,
    ),
    "Cart.cs": (
        """
        namespace Shop.Core;
        partial class Cart {
            const int Limit = 10;
            public string Owner { get; set; } = "me";
            void Add(Item item, params string[] tags) { var count = 0; }
        }
        enum Role { Admin = 1 }
        """,
        """
        module Shop.Core 1-1
        class Shop.Core.Cart 2-6
        constant Shop.Core.Cart.Limit 3-3 = 10
        field Shop.Core.Cart.Owner 4-4 = me
        method Shop.Core.Cart.Add 5-5 (item tags)
        enum Shop.Core.Role 7-7 [Admin]
        member Shop.Core.Role.Admin 7-7 = 1
        """,
    ),
    "cart.c": (
        """
        #define LIMIT 10 // items
        typedef struct { int size; void (*done)(int); } Cart;
        static const char *name = "shop";
        struct Item *find(const char *key, int) { int i = 0; }
        void reset(void);
        """,
        """
        constant LIMIT 1-1 = 10
        type Cart 2-2 [size done]
        field Cart.size 2-2
        field Cart.done 2-2
        constant name 3-3 = shop
        function find 4-4 (key _)
        function reset 5-5 ()
        """,
    ),
    "cart.cpp": (
        """
        namespace shop {
        class Cart { int size = 0; void add(const Item &item); };
        void Cart::add(const Item &item) {}
        enum class Role { Admin };
        }
        """,
        """
        module shop 1-5
        class shop.Cart 2-2 [size add]
        field shop.Cart.size 2-2 = 0
        method shop.Cart.add 2-2 (item)
        method shop.Cart.add 3-3 (item)
        enum shop.Role 4-4 [Admin]
        member shop.Role.Admin 4-4
        """,
    ),
    "Cart.php": (
        """
        <?php
        namespace Shop;
        class Cart {
            const MODES = ['on' => 1];
            private string $note = "for $owner";
            function __construct(private int $size, ...$tags) {}
        }
        enum Role: string { case Admin = 'admin'; }
        """,
        """
        module Shop 2-2
        class Shop.Cart 3-7 [MODES note __construct size]
        constant Shop.Cart.MODES 4-4 [on]
        key Shop.Cart.MODES.on 4-4 = 1
        field Shop.Cart.note 5-5
        method Shop.Cart.__construct 6-6 (size tags)
        field Shop.Cart.size 6-6
        enum Shop.Role 8-8 [Admin]
        member Shop.Role.Admin 8-8 = admin
        """,
    ),
    "cart.rb": (
        """
        class Shop::Cart < Base
          MODES = %w[on off].freeze
          WAIT = 5.minutes
          attr_reader :owner
          def self.empty?(cart, strict: true, &block)
            @checked = true
          end
        end
        """,
        """
        class Shop.Cart 1-8 [MODES WAIT owner empty? checked]
        constant Shop.Cart.MODES 2-2 [on off]
        constant Shop.Cart.WAIT 3-3
        field Shop.Cart.owner 4-4
        method Shop.Cart.empty? 5-7 (cart strict block)
        field Shop.Cart.checked 6-6
        """,
    ),
    "cart.dart": (
        """
        const limit = 10;
        class Cart {
          final String owner;
          Cart.named(this.owner, {super.key});
          void add(Item item, {int count = 1}) {}
        }
        enum Role { admin }
        """,
        """
        constant limit 1-1 = 10
        class Cart 2-6 [owner named add]
        field Cart.owner 3-3
        method Cart.named 4-4 (owner key)
        method Cart.add 5-5 (item count)
        enum Role 7-7 [admin]
        member Role.admin 7-7
        """,
    ),
    "deploy.sh": (
        """
        export PORT=80 URL="http://$HOST"
        modes=(on off)
        DEBUG=1 make
        deploy() { local tries=3; }
        """,
        """
        constant PORT 1-1 = 80
        constant URL 1-1
        variable modes 2-2 [on off]
        function deploy 4-4 ()
        """,
    ),
    "tsconfig.json": (
        """
        { // "old": 1
          "options": {"strict": true, "lib": ["dom", "es2022"],},
        }
        """,
        """
        key options 2-2 [strict lib]
        key options.strict 2-2 = true
        key options.lib 2-2 [dom es2022]
        """,
    ),
    "compose.yml": (
        """
        base: &base
          image: node:20
          ports: [80, "443"]
        # web
        web:
          <<: *base
          run: |
            inner: text
        """,
        """
        key base 1-3 [image ports]
        key base.image 2-2 = node:20
        key base.ports 3-3 [80 443]
        key web 5-8
        key web.run 7-8
        """,
    ),
    "Cargo.toml": (
        """
        [package]
        rust-version = "1.85"
        # more
        [package.metadata]
        "docs.rs".features = ["a", 'b']
        [[bin]]
        test = false
        """,
        """
        key package 1-2 [rust-version metadata]
        key package.rust-version 2-2 = 1.85
        key package.metadata 4-5 [docs.rs]
        key package.metadata.docs.rs.features 5-5 [a b]
        key bin 6-7
        key bin.test 7-7 = false
        """,
    ),
}


def source(path):
    return dedent(SAMPLES[path][0]).lstrip()


def outline(path, text):
    return [
        f"{found.kind} {found.qualified} {found.first_line}-{found.last_line}"
        + ("" if found.parameters is None else f" ({' '.join(found.parameters)})")
        + ("" if found.value is None else f" = {found.value}")
        + ("" if found.members is None else f" [{' '.join(found.members)}]")
        for found in parse(path, text)
    ]


@pytest.mark.parametrize("path", SAMPLES)
def test_each_language(path):
    assert outline(path, source(path)) == dedent(SAMPLES[path][1]).strip().splitlines()


@pytest.mark.parametrize("path", SAMPLES)
def test_a_byte_order_mark_and_windows_line_ends_change_nothing(path):
    assert parse(path, "\ufeff" + source(path).replace("\n", "\r\n")) == parse(path, source(path))


@pytest.mark.parametrize(
    ("path", "before", "after", "same"),
    [
        ("a.py", "def f(a):\n  return g(a, 'x')", 'def f( a ):\n    "Doc."\n    return g(a,  # why\n "x")', True),
        ("a.py", "def old(a): return a", "def new(a): return a", True),
        ("a.py", "def f(a):\n  if a:\n    g()\n    h()", "def f(a):\n  if a:\n    g()\n  h()", False),
        ("a.py", "def f(): return 'a b'", "def f(): return 'a  b'", False),
        ("a.py", "@app.put('/')\ndef f(): ...", "@app.patch('/')\ndef f(): ...", False),
        ("a.ts", "function f(a) { return a + 1 }", "function f(a) {\n  /** Why. */\n  return a+1\n}", True),
        ("a.ts", "function f(a) { return a + 1 }", "function f(a) { return a - 1 }", False),
        ("a.yml", "a:\n  b: 1", "a:  # why\n    b:   1", True),
        ("a.yml", "a:\n  b:\n    c: 1", "a:\n  b:\n  c: 1", False),
        ("a.toml", "a = 'x'", "a = 'y'", False),
    ],
)
def test_the_hash_follows_the_tokens(path, before, after, same):
    assert (parse(path, before)[0].body_hash == parse(path, after)[0].body_hash) == same


@pytest.mark.parametrize("value", ['{"a": 1, **more}', "{KEY: 1}", '["a", other]', "[]", '"a" + "b"', "none"])
def test_what_is_not_spelled_out_is_unknown(value):
    assert outline("a.py", f"x = {value}")[0] == "variable x 1-1"


def test_a_syntax_error_costs_only_the_details_of_what_it_touches():
    text = "def f(a):\n    return 1 $ ? 2\n\ndef g(x):\n    return x\n"
    assert outline("a.py", text) == ["function f 1-2", "function g 4-5 (x)"]


def test_an_open_bracket_does_not_swallow_the_rest():
    text = "size = 1\ndef f(a, b:\n    return 1\n\ndef g(x):\n    return x\n"
    assert outline("a.py", text) == ["variable size 1-1 = 1", "function g 5-6 (x)"]


UNKNOWN = {
    "notes.md": "x = 1",
    "app.min.js": "var x = 1",
    "package-lock.json": '{"a": 1}',
    "bundle.js": "var x = 1;" * 2000,
    "huge.py": "x = 1\n" * 200_000,
    "api.go": "// Code generated by sqlc. DO NOT EDIT.\npackage api\nconst X = 1",
    "prose.py": "This is not code at all, just some words (and more.\n" * 5,
    "brackets.ts": "const x = " + "[\n" * 5000 + "]\n" * 5000,
    # Each of these would abort the process inside its grammar.
    "indents.yml": "".join(" " * depth + "a:\n" for depth in range(300)),
    "indents.py": "".join(" " * depth + "if a:\n" for depth in range(600)) + " " * 600 + 'f"{x}"',
    "strings.kt": "val x = " + '"${\n' * 1200,
}


@pytest.mark.parametrize("path", UNKNOWN)
def test_unknown(path):
    assert parse(path, UNKNOWN[path]) is None


@pytest.mark.parametrize("path", SAMPLES)
def test_an_empty_file_defines_nothing(path):
    assert parse(path, "") == ()


@pytest.mark.parametrize("path", SAMPLES)
@pytest.mark.slow
def test_damaged_source_never_raises(path):
    chance, text = random.Random(path), source(path)
    for _ in range(100):
        at = chance.randrange(len(text))
        damaged = text[:at] + chance.choice("\0\ud800é\r\"'({[]}):=\n") + text[at + chance.randrange(30) :]
        for found in parse(path, damaged) or ():
            assert found.qualified.endswith(found.name)
            assert 1 <= found.first_line <= found.last_line <= damaged.count("\n") + 1


def test_language_of():
    paths = ["src/a.PY", "a.d.ts", "lib\\Rakefile", "a.py/README", "py", ""]
    assert [language_of(path) for path in paths] == ["python", "typescript", "ruby", "", "", ""]


def test_no_parser_is_imported_until_something_is_parsed():
    script = (
        "import sys; from memory_hygiene.repo.definitions import parse; parse('a.md', '');"
        "assert not {'ast_grep_py', 'tree_sitter'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
