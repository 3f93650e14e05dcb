// The tokens that depend on what surrounds them. The only state is the number of open `(` and `[`.

#include "tree_sitter/alloc.h"
#include "tree_sitter/parser.h"

#include <string.h>

// In the order of `externals` in grammar.js.
enum Token {
    LINE_END,
    LINE_END_BEFORE_BRANCH,
    ATTRIBUTE_SIGN,
    RAW_TEXT,
    OPEN_PARENTHESIS,
    CLOSE_PARENTHESIS,
    OPEN_BRACKET,
    CLOSE_BRACKET,
    COMMENT,
    RECOVERING,
};

static bool is_blank(int32_t c) { return c == ' ' || c == '\t' || c == '\f'; }

static bool is_line_end(int32_t c) { return c == '\n' || c == '\r'; }

static bool starts_name(int32_t c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '`' || c >= 0x80;
}

static void advance(TSLexer *lexer) { lexer->advance(lexer, false); }

static void advance_over_blanks(TSLexer *lexer) {
    while (is_blank(lexer->lookahead)) advance(lexer);
}

static void advance_to_line_end(TSLexer *lexer) {
    while (!is_line_end(lexer->lookahead) && !lexer->eof(lexer)) advance(lexer);
}

// Advances over as much of `text` as follows.
static bool advance_over(TSLexer *lexer, const char *text) {
    for (; *text && lexer->lookahead == *text; text++) advance(lexer);
    return !*text;
}

static bool accept(TSLexer *lexer, enum Token token) {
    lexer->result_symbol = token;
    return true;
}

// From the opening quotes to those that start a line, without either.
static bool scan_raw_text(TSLexer *lexer) {
    advance_over_blanks(lexer);
    if (!is_line_end(lexer->lookahead)) return false;
    while (!lexer->eof(lexer)) {
        advance(lexer);
        advance_over_blanks(lexer);
        lexer->mark_end(lexer);
        if (advance_over(lexer, "\"\"\"")) return accept(lexer, RAW_TEXT);
        advance_to_line_end(lexer);
    }
    // To refuse it here would be to read the rest of the file again for each `"""` that follows.
    lexer->mark_end(lexer);
    return accept(lexer, RAW_TEXT);
}

static bool branch_follows(TSLexer *lexer) {
    while (lexer->lookahead == '#') {
        advance_to_line_end(lexer);
        while (is_blank(lexer->lookahead) || is_line_end(lexer->lookahead)) advance(lexer);
    }
    if (!advance_over(lexer, "el") || !advance_over(lexer, lexer->lookahead == 'i' ? "if" : "se")) return false;
    return !starts_name(lexer->lookahead) && !(lexer->lookahead >= '0' && lexer->lookahead <= '9');
}

// It is a token where none may stand, too: that is what keeps a half-typed line from going on in the next.
static bool scan_line_end(TSLexer *lexer, bool branch_may_follow) {
    while (is_blank(lexer->lookahead) || is_line_end(lexer->lookahead)) advance(lexer);
    lexer->mark_end(lexer);
    return accept(lexer, branch_may_follow && branch_follows(lexer) ? LINE_END_BEFORE_BRANCH : LINE_END);
}

bool tree_sitter_sdfg_external_scanner_scan(void *payload, TSLexer *lexer, const bool *valid) {
    uint32_t *depth = payload;
    bool recovering = valid[RECOVERING];
    if (valid[RAW_TEXT] && !recovering) return scan_raw_text(lexer);

    bool after_space = false;
    while (is_blank(lexer->lookahead) || (is_line_end(lexer->lookahead) && *depth > 0 && !recovering)) {
        lexer->advance(lexer, true);
        after_space = true;
    }

    int32_t first = lexer->lookahead;
    switch (first) {
    case '\n':
    case '\r':
        // After an error, a bracket that is still open must not hide the line ends of the rest of the file.
        *depth = 0;
        return scan_line_end(lexer, valid[LINE_END_BEFORE_BRANCH] && !recovering);
    case '(':
    case '[':
        advance(lexer);
        *depth += 1;
        return accept(lexer, first == '(' ? OPEN_PARENTHESIS : OPEN_BRACKET);
    case ')':
    case ']':
        advance(lexer);
        *depth -= *depth > 0;
        return accept(lexer, first == ')' ? CLOSE_PARENTHESIS : CLOSE_BRACKET);
    case '#':
        // The generated lexer would end it at a NUL.
        advance_to_line_end(lexer);
        return accept(lexer, COMMENT);
    case '@':
        advance(lexer);
        return after_space && starts_name(lexer->lookahead) && accept(lexer, ATTRIBUTE_SIGN);
    default:
        return false;
    }
}

void *tree_sitter_sdfg_external_scanner_create(void) { return ts_calloc(1, sizeof(uint32_t)); }

void tree_sitter_sdfg_external_scanner_destroy(void *payload) { ts_free(payload); }

unsigned tree_sitter_sdfg_external_scanner_serialize(void *payload, char *buffer) {
    if (*(uint32_t *)payload == 0) return 0;
    memcpy(buffer, payload, sizeof(uint32_t));
    return sizeof(uint32_t);
}

void tree_sitter_sdfg_external_scanner_deserialize(void *payload, const char *buffer, unsigned length) {
    *(uint32_t *)payload = 0;
    if (length == sizeof(uint32_t)) memcpy(payload, buffer, length);
}
