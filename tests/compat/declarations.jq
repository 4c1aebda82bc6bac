# Turns clang's syntax tree of the public headers into C statements that print declarations.inc.

# Cairn alone makes these, so later versions may add to their ends.
def may_grow: IN("cairn_slot", "cairn_finding", "cairn_change", "cairn_gap", "cairn_message", "cairn_scope",
                 "cairn_usage", "cairn_node");

def line($format; $value): "printf(\"\($format)\\n\", (long long)\($value));";

.inner[]
| select(.name // "" | startswith("cairn_"))
| .name as $name
| if .kind == "FunctionDecl" and .storageClass != "static" then
    "puts(\"FUNCTION(\($name), \(.type.qualType))\");"
  elif .kind == "EnumDecl" then
    .inner[]? | select(.kind == "EnumConstantDecl") | line("CONSTANT(\(.name), %lld)"; .name)
  elif .kind == "RecordDecl" and .completeDefinition then
    (select($name | may_grow | not) | line("SIZE(\($name), %lld)"; "sizeof(struct \($name))")),
    (.inner[]
     | select(.kind == "FieldDecl" and .name != "reserved" and (.type.qualType | test("unnamed") | not))
     | line("MEMBER(\($name), \(.name), %lld, \(.type.qualType))"; "offsetof(struct \($name), \(.name))"))
  else empty end
