"""Which syntax nodes define something in each language, and where their parts are.

A route leads from a node to others. Of its alternatives, parted by ` | `, the first that finds anything wins. Steps:

    .name   the children in that field     a,b    the children of those kinds     *      all named children
    ..      the parent                     =      what follows each `=` child     0, -1  the first or last so far
    :a,b    keep nodes of those kinds      !a,b   drop nodes of those kinds       ~re    keep nodes with that text
"""

from typing import NamedTuple


class Rule(NamedTuple):
    """Of the rules for a node, the first that finds a name applies. All but the kind and the flags are routes."""

    nodes: str
    # Where it stands refines a function or a variable. Three kinds are for the parser alone: an `attribute` is a field
    # declared from inside a method, a `block` lends its name to what it holds, and a `header` to what follows it.
    kind: str
    name: str = ".name"
    when: str = ""
    value: str = "="
    parameters: str = ".parameters *"
    owner: str = ""
    whole: bool = True  # whether the definitions inside a type are all of its members
    encloses: bool = True


class Language(NamedTuple):
    endings: str
    rules: tuple[Rule, ...]
    constant: str = ""  # the route from a variable to the keyword that fixes it


PAIR = Rule("pair block_mapping_pair flow_pair", "key", ".key !identifier,constant,scope_resolution", value=".value")
PYTHON = (
    Rule("function_definition", "function"),
    Rule("class_definition", "enum", when=r".superclasses * ~[\w.]*(Enum|Flag|Choices)"),
    Rule("class_definition", "class"),
    Rule("type_alias_statement", "type", ".left * :identifier | .left * identifier"),
    Rule("assignment", "variable", ".left :identifier", when=".right :assignment", encloses=False),
    Rule("assignment", "variable", ".left :identifier | .left :pattern_list,tuple_pattern identifier"),
    Rule("assignment", "attribute", ".left .object ~self .. .attribute"),
    PAIR,
)
NO_IMPORT = r"~(?![^=]*=\s*(require|await\simport)\().*"
NO_EXPORT = ".right !identifier,member_expression,assignment_expression ~(?!void\\s0).*"
SCRIPT = (
    Rule("function_declaration generator_function_declaration function_signature", "function"),
    Rule("method_definition method_signature abstract_method_signature", "method"),
    Rule("class_declaration abstract_class_declaration", "class"),
    Rule("interface_declaration", "type"),
    Rule("type_alias_declaration", "type", when="object_type"),
    Rule("type_alias_declaration", "type", whole=False),
    Rule("enum_declaration", "enum"),
    Rule("enum_assignment", "member"),
    Rule("property_identifier string", "member", "~.+", when=".. :enum_body"),
    Rule("internal_module module", "module"),
    Rule("variable_declarator", "class", when="class"),
    Rule("variable_declarator", "variable", ".name :identifier", when=NO_IMPORT),
    Rule("variable_declarator", "variable", ".name identifier,shorthand_property_identifier_pattern", NO_IMPORT, ""),
    Rule("field_definition public_field_definition property_signature", "variable", ".name | .property"),
    Rule("required_parameter optional_parameter", "attribute", ".pattern", when="accessibility_modifier,readonly"),
    Rule("assignment_expression", "attribute", ".left .object :this .. .property"),
    Rule("assignment_expression", "variable", r".left .object ~(module\.)?exports .. .property", NO_EXPORT),
    Rule("assignment_expression", "variable", ".left .property", owner=".left .object .property ~prototype .. .object"),
    PAIR,
)
GO = (
    Rule("function_declaration method_elem", "function"),
    Rule("method_declaration", "method", owner=".receiver * .type"),
    Rule("type_spec type_alias", "type", value=""),
    Rule("field_declaration", "field", ".name | .type"),
    Rule("const_spec", "constant", value=".value *"),
    Rule("var_spec", "variable", ".name ~(?!_$).*", value=".value *"),
    Rule("short_var_declaration", "variable", ".left *", when=".right func_literal", value=".right *"),
)
RUST = (
    Rule("function_item function_signature_item macro_definition", "function"),
    Rule("struct_item union_item trait_item type_item associated_type", "type", value=""),
    Rule("enum_item", "enum"),
    Rule("enum_variant", "member"),
    Rule("field_declaration", "field"),
    Rule("const_item static_item", "constant"),
    Rule("let_declaration", "variable", ".pattern :identifier", when="closure_expression"),
    Rule("mod_item", "module"),
    Rule("impl_item", "block", ".type"),
)
JAVA = (
    Rule("method_declaration constructor_declaration annotation_type_element_declaration", "function"),
    Rule("class_declaration record_declaration", "class"),
    Rule("interface_declaration annotation_type_declaration", "type"),
    Rule("enum_declaration", "enum"),
    Rule("enum_constant", "member", value=".arguments *"),
    Rule("formal_parameter", "field", when=".. .. :record_declaration"),
    Rule("field_declaration constant_declaration", "variable", ".declarator .name", value=".declarator ="),
)
KOTLIN = (
    Rule("function_declaration", "function", "simple_identifier", parameters="function_value_parameters parameter"),
    Rule("class_declaration", "enum", "type_identifier", when="enum"),
    Rule("class_declaration type_alias", "type", "type_identifier", when="interface,typealias", value=""),
    Rule("class_declaration object_declaration", "class", "type_identifier"),
    Rule("enum_entry", "member", "simple_identifier", value="value_arguments *"),
    Rule("class_parameter", "field", "simple_identifier 0", when="binding_pattern_kind"),
    Rule("property_declaration", "variable", "variable_declaration simple_identifier"),
)
SWIFT = (
    Rule("function_declaration protocol_function_declaration", "function", ".name 0", parameters="parameter"),
    Rule("init_declaration", "function", ".name 0", parameters="parameter"),
    Rule("class_declaration", "block", when="extension"),
    Rule("class_declaration", "enum", when="enum"),
    Rule("class_declaration", "class", when="class,actor"),
    Rule("class_declaration protocol_declaration typealias_declaration", "type", ".name 0", value=""),
    Rule("enum_entry", "member"),
    Rule("property_declaration protocol_property_declaration", "variable", ".name simple_identifier"),
)
CSHARP_PARAMETERS = ".parameters parameter,identifier"
CSHARP = (
    Rule(
        "method_declaration constructor_declaration local_function_statement", "function", parameters=CSHARP_PARAMETERS
    ),
    Rule("class_declaration record_declaration", "class", when="modifier ~partial", whole=False),
    Rule("class_declaration record_declaration", "class"),
    Rule("struct_declaration interface_declaration", "type", when="modifier ~partial", whole=False),
    Rule("struct_declaration interface_declaration delegate_declaration", "type"),
    Rule("enum_declaration", "enum"),
    Rule("enum_member_declaration", "member"),
    Rule("namespace_declaration", "module"),
    Rule("file_scoped_namespace_declaration", "header"),
    Rule("property_declaration event_declaration", "field", value=".value"),
    Rule("parameter", "field", when=".. .. :record_declaration"),
    Rule("variable_declaration", "variable", "variable_declarator .name", value="variable_declarator ="),
)
C_PARAMETERS = ".declarator .parameters * | .declarator * .parameters * | .declarator * * .parameters *"
C_FUNCTION = "function_declarator | .declarator function_declarator | .declarator * function_declarator"
C = (
    Rule("function_definition", "function", ".declarator", parameters=C_PARAMETERS),
    Rule("declaration field_declaration", "variable", ".declarator", ".declarator parenthesized_declarator"),
    Rule("declaration field_declaration", "function", ".declarator", C_FUNCTION, parameters=C_PARAMETERS),
    Rule("declaration field_declaration", "variable", ".declarator", value="= | .declarator =", encloses=False),
    Rule("class_specifier", "class", when=".body"),
    Rule("struct_specifier union_specifier", "type", when=".body"),
    Rule("enum_specifier", "enum", when=".body"),
    Rule("enumerator", "member"),
    Rule("type_definition alias_declaration", "type", ".declarator | .name", ".name | .type .name", "", encloses=False),
    Rule("type_definition", "enum", ".declarator", when="enum_specifier"),
    Rule("type_definition", "type", ".declarator"),
    Rule("namespace_definition", "module"),
    Rule("preproc_def", "constant", value=".value"),
    Rule("preproc_function_def", "function"),
)
PHP = (
    Rule("function_definition method_declaration", "function"),
    Rule("class_declaration", "class"),
    Rule("interface_declaration trait_declaration", "type"),
    Rule("enum_declaration", "enum"),
    Rule("enum_case", "member"),
    Rule("namespace_definition", "module", when=".body"),
    Rule("namespace_definition", "header"),
    Rule("const_element", "constant", "name 0"),
    Rule("function_call_expression", "constant", ".arguments * 0", ".function ~define", ".arguments * 1"),
    Rule("property_declaration", "field", "property_element .name", value="property_element ="),
    Rule("property_promotion_parameter", "attribute"),
    Rule("assignment_expression", "variable", ".left :variable_name"),
    Rule("array_element_initializer", "key", "* 0 !name,variable_name", when="=>", value="* -1"),
)
RUBY = (
    Rule("method singleton_method", "function", value=""),
    Rule("class", "class"),
    Rule("module", "module"),
    Rule("assignment", "variable", ".left :constant,scope_resolution,identifier,global_variable"),
    Rule("assignment", "attribute", ".left :instance_variable,class_variable"),
    Rule("call", "attribute", ".arguments simple_symbol", when=".method ~attr_(reader|writer|accessor)"),
    PAIR._replace(when=".. :hash"),
)
DART_PARAMETERS = ".parameters * | * .parameters * | * * .parameters *"
DART_VARIABLES = "static_final_declaration_list,initialized_identifier_list *"
DART = (
    Rule(
        "top_level_variable_declaration declaration", "variable", DART_VARIABLES + " .name", "", DART_VARIABLES + " ="
    ),
    Rule("method_declaration", "function", ".signature * .name -1", parameters=DART_PARAMETERS),
    Rule("function_declaration getter_declaration", "function", ".signature .name", parameters=DART_PARAMETERS),
    Rule("declaration local_function_declaration", "function", "* !annotation .name -1", parameters=DART_PARAMETERS),
    Rule("class_declaration", "class"),
    Rule("mixin_declaration extension_declaration type_alias", "type", ".name | type_identifier 0", value=""),
    Rule("enum_declaration", "enum"),
    Rule("enum_constant", "member"),
)
SHELL = (
    Rule("function_definition", "function"),
    Rule("variable_assignment", "variable", ".name :variable_name", ".. !command"),
)
TOML = (
    Rule("pair", "key", "* 0"),
    Rule("table", "key", "* 0", value=""),
    Rule("table_array_element", "key", "* 0", value="", whole=False),
)

# By the name of the grammar.
LANGUAGES = {
    "python": Language(".py .pyi .pyw", PYTHON),
    "javascript": Language(".js .jsx .mjs .cjs", SCRIPT, ".. const"),
    "typescript": Language(".ts .mts .cts", SCRIPT, ".. const"),
    "tsx": Language(".tsx", SCRIPT, ".. const"),
    "go": Language(".go", GO),
    "rust": Language(".rs", RUST),
    "java": Language(".java", JAVA, "modifiers static .. final | :constant_declaration"),
    "kotlin": Language(".kt .kts", KOTLIN, "modifiers * ~const | * ~val .. .. :source_file"),
    "swift": Language(".swift", SWIFT, "modifiers * ~static .. .. * let | * let .. .. .. :source_file"),
    "csharp": Language(".cs", CSHARP, ".. modifier ~const"),
    "c": Language(".c", C, "type_qualifier ~const(expr)?"),
    "cpp": Language(".h .cc .cpp .cxx .hh .hpp .hxx", C, "type_qualifier ~const(expr)?"),
    "php": Language(".php", PHP),
    "ruby": Language(".rb .rake .gemspec rakefile", RUBY, ".left :constant"),
    "dart": Language(".dart", DART, "const,static_final_declaration_list"),
    "bash": Language(".sh .bash", SHELL, ".. readonly"),
    "json": Language(".json .jsonc", (PAIR,)),
    "yaml": Language(".yaml .yml", (PAIR,)),
    "toml": Language(".toml", TOML),
}


def _each(routes: dict[str, str]) -> dict[str, str]:
    return {node: route for nodes, route in routes.items() for node in nodes.split()}


# The grammars seldom give one name to two things, so the remaining tables serve them all.
# From a node to the name or value that it merely dresses.
WRAPPERS = _each(
    {
        "as_expression satisfies_expression parenthesized_expression literal_type literal_element pointer_type": "* 0",
        "typed_parameter list_splat_pattern dictionary_splat_pattern rest_pattern assignment_pattern": "* 0",
        "reference_declarator parenthesized_declarator variable_name collection_element expression_element": "* 0",
        "generic_type template_type variable_declaration arrow_expression_clause self_parameter": "* -1 :self | * 0",
        "flow_node block_node block_sequence_item value_argument argument reference_expression reference_type": "* -1",
        "array_creation_expression implicit_array_creation_expression": "array_initializer,initializer_expression",
        "pointer_declarator array_declarator function_declarator init_declarator": ".declarator",
        "parameter_declaration optional_parameter_declaration variadic_parameter_declaration": ".name | .declarator",
        "default_parameter typed_default_parameter required_parameter optional_parameter": ".name | .pattern",
        "simple_parameter variadic_parameter property_promotion_parameter lambda_parameter": ".name 0",
        "splat_parameter hash_splat_parameter keyword_parameter block_parameter variable_declarator": ".name",
        "scoped_type_identifier qualified_type": ".name",
        "formal_parameter constructor_param super_formal_parameter spread_parameter": ".name | identifier | * -1",
        "optional_formal_parameters": "formal_parameter",
        "parameter": ".pattern | simple_identifier ~(?!_$).* 0 | .name",
        "composite_literal": ".body",
        "assignment": ".right",
        "call": ".method ~freeze .. .receiver | .function ~frozenset|set|tuple .. .arguments * 0",
        "new_expression": ".constructor ~Set .. .arguments * 0",
        "call_expression": r".function ~Object\.freeze|(React\.)?(useCallback|memo|forwardRef) .. .arguments * 0",
    }
)
# From a function without a name to its parameters.
CLOSURES = _each(
    {
        "lambda arrow_function function_expression generator_function func_literal": ".parameters * | .parameter",
        "closure_expression anonymous_function": ".parameters *",
        "lambda_expression": ".parameters :identifier,implicit_parameter | .parameters *",
        "lambda_literal": "lambda_parameters * | .type lambda_function_type_parameters *",
    }
)
# From a literal list or mapping to its items, and from an item to its key.
COLLECTIONS = _each(
    {
        "list tuple set dictionary array object hash string_array symbol_array inline_table union_type": "*",
        "array_expression array_initializer initializer_list initializer_expression collection_expression": "*",
        "literal_value array_literal array_creation_expression expression_list": "*",
        "block_mapping block_sequence flow_mapping flow_sequence": "*",
        "list_literal set_or_map_literal": "* !type_arguments",
        "dictionary_literal": ".key",
        "subscript": r".value ~(\w+\.)?Literal .. .subscript",
        "call_expression": "* 0 ~(list|set|array)Of .. call_suffix value_arguments *",
        "method_invocation": r"~(List\.of|Set\.of|Arrays\.asList)\(.* .object :identifier .. .arguments *",
        "macro_invocation": r".macro ~vec .. token_tree ~[^;]* *",
    }
)
ENTRIES = _each(
    {
        "pair block_mapping_pair flow_pair keyed_element array_element_initializer": "* 0",
        "method_definition": ".name",
    }
)
# Names in several parts, such as `a::b`.
PATHS = {"nested_identifier", "qualified_identifier", "nested_namespace_specifier", "qualified_name", "namespace_name"}
PATHS |= {"scope_resolution", "dotted_key", "member_expression"}
# Strings that need no quotes.
WORDS = {"plain_scalar", "word", "bare_key", "bare_string", "bare_symbol", "simple_symbol", "hash_key_symbol"}
WORDS |= {"property_identifier", "shorthand_property_identifier"}
# Code that runs, in which most names are passing ones.
BODIES = {*CLOSURES, "do_block", "static_initializer", "computed_property", "accessor_list", "getter", "setter"}
BODIES |= {"anonymous_initializer", "secondary_constructor", "class_static_block", "for_statement", "ERROR"}
COMMENTS = {"comment", "line_comment", "block_comment", "multiline_comment", "documentation_block_comment"}
COMMENTS |= {"line_continuation", "html_comment"}
# Each is one token, since white space counts in it and some grammars give its text no node.
STRINGS = {"string", "template_string", "string_literal", "raw_string_literal", "interpreted_string_literal"}
STRINGS |= {"block_scalar", "single_quote_scalar", "double_quote_scalar", "heredoc_body", "quoted_key", "char_literal"}
STRINGS |= {"character_literal", "encapsed_string", "line_string_literal", "multi_line_string_literal"}
# Their end has no token of its own.
INDENTED = {"block", "block_mapping", "block_sequence"}

_BY_ENDING = {ending: name for name, language in LANGUAGES.items() for ending in language.endings.split()}


def language_of(path: str) -> str:
    """The name of the grammar that reads this file, or "" if there is none."""
    _, dot, ending = path.replace("\\", "/").rpartition("/")[2].lower().rpartition(".")
    return _BY_ENDING.get(dot + ending, "")
