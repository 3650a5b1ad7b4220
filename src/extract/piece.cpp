#include <algorithm>
#include <string_view>

#include "extract/markers.h"
#include "extract/sql_lexer.h"
#include "hintsight/analysis.h"
#include "hintsight/extract.h"
#include "syntax/dialect.h"
#include "text/dotted_names.h"

namespace hintsight {
namespace {

using namespace extraction;

bool begins_within(Span span, const std::vector<Span>& spans) {
  const auto next = std::ranges::upper_bound(spans, span.begin, {}, &Span::end);
  return next != spans.end() && next->begin <= span.begin;
}

/// One inside a string or a comment cannot be why a statement does not parse.
bool has_bare_placeholder(std::string_view sql, const Profile* profile) {
  SqlLexer lexer(sql, SqlHabits::of(profile));
  while (const SqlToken token = lexer.next_with_comments()) {
    if (token.text == "$" && char_at(sql, token.span.end) == '{') return true;
    if (token.text.starts_with("/*+") && has_placeholder(token.text)) return true;
  }
  return false;
}

bool refusal_may_be_ours(const Piece& piece, const Statement& statement) {
  const Observation& refused = *statement.refusal;
  if (refused.rule == refusal::syntax_error) {
    return piece.origin != Piece::Origin::script ||
           has_bare_placeholder(text_at(piece.sql.text(), statement.span), statement.profile.get());
  }
  if (refused.rule != refusal::rejected_by_engine) return false;
  if (piece.origin == Piece::Origin::fragment || piece.origin == Piece::Origin::incidental) return true;
  const auto is_at = [&](const Hint& hint) { return hint.comment_span.contains(refused.span); };
  return (piece.origin == Piece::Origin::procedural || !piece.left_out.empty()) &&
         std::ranges::none_of(statement.hints, is_at);
}

/// Whether a hint is dead whatever statement it ends up in.
bool dead_anywhere(const Hint& hint, const Statement& statement, std::string_view sql) {
  const std::string_view comment = text_at(sql, hint.comment_span);
  switch (hint.verdict.status) {
    case Status::malformed: return true;
    case Status::unknown: return !statement.profile || statement.profile->hint(hint.name) == nullptr;
    case Status::misplaced:
      return comment.starts_with("/* ") && statement.profile &&
             !std::ranges::contains(syntax::dialect_of(*statement.profile).hint_forms, ast::HintForm::spaced_block);
    default: return false;
  }
}

/// Whether `sql` may bring in a table that goes by `name`: it has that name, or a placeholder, with no alias after it.
bool may_bring_in(std::string_view sql, std::string_view name) {
  constexpr Words after_table = "on using where join left right inner full cross group order union lateral limit";
  SqlLexer lexer(sql, {});
  bool among_tables = true;
  while (const SqlToken token = lexer.next()) {
    if (token.is_any("from join ;")) among_tables = true;
    if (token.is_any("select where on and or by")) among_tables = false;
    if (!among_tables || !(token.is(name) || token.is("}"))) continue;
    const SqlToken next = lexer.peek();
    if (next.kind == SqlToken::Kind::word ? next.is_any(after_table) : !next.is(".")) return true;
  }
  return false;
}

/// Whether another branch of the template may give the hint what it lacks in this one.
bool may_live_in_other_branch(const Hint& hint, std::string_view left_out) {
  if (left_out.empty()) return false;
  if (hint.verdict.status == Status::inapplicable) return mentions_word(left_out, "join");
  if (hint.verdict.status != Status::unresolved) return false;
  return !hint.target || may_bring_in(left_out, last_part(*hint.target));
}

/// Whether a hint rose to the top of a query without meeting a join, and so stays on the query's DataFrame.
bool stays_on_result(const Hint& hint, std::string_view statement) {
  return hint.verdict.stays_on_result && SqlLexer(statement, {}).next().is_any("select with from (") &&
         !mentions_word(statement, "insert");
}

}  // namespace

void Piece::qualify(Statement& statement) const {
  if (statement.refusal && refusal_may_be_ours(*this, statement)) {
    statement.refusal->rule = extraction_rule::unparsed_sql;
    for (Hint& hint : statement.hints) {
      if (hint.verdict.status == Status::undetermined) hint.verdict.reason = "its statement could not be read";
    }
    if (origin == Origin::incidental) statement.refusal.reset();
  }
  for (Hint& hint : statement.hints) {
    hint.listed_before |= begins_within(hint.name_span, repeated);
    if (origin == Origin::fragment && !dead_anywhere(hint, statement, sql.text())) {
      hint.verdict = {.reason = "its statement is put together at run time"};
    } else if (may_live_in_other_branch(hint, left_out)) {
      hint.verdict = {.reason = "it depends on which branches of the template are taken"};
    } else if (result_is_kept && stays_on_result(hint, text_at(sql.text(), statement.span))) {
      hint.verdict = {.reason = "it acts on the joins that the program makes with this DataFrame"};
    }
  }
  if (origin == Origin::fragment) {
    statement.observations.clear();
    statement.plan.reset();
  }
}

std::optional<Edit> Piece::to_host(const Edit& edit) const {
  const auto span = sql.verbatim_in_host(edit.span);
  if (!span) return std::nullopt;
  const auto touches = [&](Span other) { return other.begin <= span->end && span->begin <= other.end; };
  // A placeholder may be spelt otherwise in the host, and each of the others is special in some host's strings.
  const bool needs_escaping = origin == Origin::script
                                  ? has_placeholder(edit.text) && sql.segments().size() > 1
                                  : edit.text.find_first_of("\"'`\\\n\r${}%<>&#:") != std::string::npos;
  if (needs_escaping || std::ranges::any_of(shared, touches)) return std::nullopt;
  return Edit{.span = *span, .text = edit.text};
}

Observation Piece::to_host(Observation observation) const {
  observation.span = sql.to_host(observation.span);
  if (!observation.fix) return observation;
  for (Edit& edit : observation.fix->edits) {
    auto moved = to_host(edit);
    if (!moved) {
      observation.fix.reset();
      break;
    }
    edit = std::move(*moved);
  }
  return observation;
}

}  // namespace hintsight
