#include "text/secrets.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "text/client_secrets.h"
#include "text/names.h"

namespace hintsight {
namespace {

/// The endings of the names that hold secrets, as in `sfPassword` and `fs.s3a.secret.key`, with only their letters.
constexpr auto secret_names = std::to_array<std::string_view>(
    {"password", "passwd", "pwd", "passphrase", "passcode", "secret", "token", "credential", "credentials", "secretkey",
     "accesskey", "privatekey", "apikey", "accountkey", "encryptionkey", "sslkey"});
constexpr auto misspelt_secret_names = std::to_array<std::string_view>({"password", "passphrase", "secret"});
/// Last words of a name that as often mean something else, as in `first_pass = 1` and `IF(ok, 'pass', 'fail')`.
constexpr auto doubtful_secret_names = std::to_array<std::string_view>({"pass", "pw", "psw", "pswd", "passw"});
constexpr std::string_view secret_quotes = "'\"`";
constexpr std::size_t longest_secret_gap = 200;  ///< Between a name and its value.
constexpr std::size_t longest_login = 1000;      ///< From the start of a URL to its `@`.

constexpr bool is_name_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') || letter == '_' || letter == '.' ||
         letter == '-';
}

enum class Secrecy : std::uint8_t { none, doubtful, sure };

/// What follows the last `_`, `.` or `-` of `name`, or starts at its last capital after a small letter.
std::string_view last_word_of_name(std::string_view name) {
  const auto is_small = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  name.remove_prefix(name.find_last_of("_.-") + 1);
  for (std::size_t at = name.size(); at > 1; --at) {
    if (name[at - 1] != ascii_lower(name[at - 1]) && is_small(name[at - 2])) return name.substr(at - 1);
  }
  return name;
}

Secrecy secrecy_of(std::string_view name) {
  name = name.substr(0, name.find_last_not_of("0123456789_") + 1);
  std::string letters = lower(name);
  if (letters.starts_with("fs.azure.account.key.")) return Secrecy::sure;
  std::erase_if(letters, [](char letter) { return letter < 'a' || letter > 'z'; });
  if (std::ranges::any_of(secret_names, [&](std::string_view ending) { return letters.ends_with(ending); })) {
    return Secrecy::sure;
  }
  const std::string word = lower(last_word_of_name(name));
  if (std::ranges::contains(doubtful_secret_names, std::string_view{word})) return Secrecy::doubtful;
  return word != "passport" && nearest_name(word, misspelt_secret_names) ? Secrecy::sure : Secrecy::none;
}

class SecretMasker {
 public:
  explicit SecretMasker(std::string_view text) : text_(text), lowered_(lower(text)), masked_(text) {}

  std::string mask() && {
    mask_named_values();
    for (const std::string_view password : client_passwords(text_, lowered_)) {
      const auto begin = static_cast<std::size_t>(password.data() - text_.data());
      cover(begin, begin + password.size());
    }
    for_each_end_of("identified by", &SecretMasker::mask_account_password);
    for_each_end_of("private key-----", &SecretMasker::mask_key_block);
    for_each_end_of("://", &SecretMasker::mask_url_login);
    for_each_end_of("jdbc:oracle:", &SecretMasker::mask_oracle_login);
    return std::move(masked_);
  }

 private:
  /// `action` returns how far it has masked.
  void for_each_end_of(std::string_view word, std::size_t (SecretMasker::*action)(std::size_t)) {
    for (std::size_t at = lowered_.find(word); at != std::string::npos; at = lowered_.find(word, at)) {
      at = (this->*action)(at + word.size());
    }
  }

  void mask_named_values() {
    for (std::size_t begin = 0; begin < text_.size(); ++begin) {
      std::size_t end = begin;
      while (end < text_.size() && is_name_letter(lowered_[end])) ++end;
      if (end > begin) begin = std::max(end, mask_value(begin, end)) - 1;
    }
  }

  std::size_t cover(std::size_t begin, std::size_t end) {
    end = std::min(end, text_.size());
    for (std::size_t at = begin; at < end; ++at) {
      if (text_[at] != '\n' && text_[at] != '\r') masked_[at] = '*';
    }
    return end;
  }

  [[nodiscard]] bool is_at(std::size_t at, std::string_view letters) const {
    return at < text_.size() && letters.contains(text_[at]);
  }

  /// Masks the string that opens at `opening`, unless all of it is a placeholder. A doubled quote, or one after a
  /// backslash, does not end it.
  std::size_t mask_string(std::size_t opening) {
    const std::string_view quote = text_.substr(opening, 1);
    std::size_t begin = opening + 1;
    if (is_at(begin, quote) && is_at(begin + 1, quote)) begin += 2;  // Three quotes, in Python and Scala.
    std::size_t end = begin;
    for (; end < text_.size() && text_[end] != '\n'; ++end) {
      if (is_at(end, "\\") || (is_at(end, quote) && is_at(end + 1, quote))) {
        ++end;
      } else if (is_at(end, quote)) {
        break;
      }
    }
    const std::string_view value = text_.substr(begin, end - begin);
    return value.starts_with("${") && value.find('}') == value.size() - 1 ? begin : cover(begin, end);
  }

  /// Also masks the strings that are joined to the first, as in `'a' 'b'` and `'a' || 'b'`.
  std::size_t mask_strings(std::size_t opening) {
    while (true) {
      const std::size_t end = mask_string(opening);
      const std::size_t closing = text_.substr(end).starts_with("${") ? text_.find('}', end) + 1 : end;
      if (!is_at(closing, secret_quotes)) return end;
      const std::size_t next = text_.find_first_not_of(" \t\r\n|+", closing + 1);
      if (!is_at(next, "'\"")) return end;
      // A quote of another kind may be the end of a program's string around the SQL.
      if (text_[next] != text_[opening] && is_at(next + 1, " \t\r\n,;)\"'")) return end;
      opening = next;
    }
  }

  /// Whether the quoted name at `begin` is the first argument of a call that sets an option.
  [[nodiscard]] bool is_being_set(std::size_t begin) const {
    constexpr auto setters = std::to_array<std::string_view>({"option(", "put(", "set(", "setproperty(", "config("});
    const std::string_view before = std::string_view{lowered_}.substr(0, begin - 1);
    return std::ranges::any_of(setters, [&](std::string_view setter) { return before.ends_with(setter); });
  }

  /// Whether the name that ends at `name_end` stands in quotes of its own, as `"password"` does.
  [[nodiscard]] bool is_quoted(std::size_t name_end) const {
    const std::size_t from = name_end - std::min(name_end, longest_secret_gap);
    std::size_t begin = name_end;
    while (begin > from && is_name_letter(lowered_[begin - 1])) --begin;
    return begin > from && is_at(begin - 1, secret_quotes) && is_at(name_end, "'\"`\\");
  }

  /// A value with no quotes. In SQL, `a.token = b.token` is none.
  std::size_t mask_bare_value(std::size_t name_end, std::size_t begin) {
    const std::string_view gap = text_.substr(name_end, begin - name_end);
    if (is_at(begin, "{")) return cover(begin + 1, text_.find_first_of("}\n", begin));
    const bool number = is_at(begin, "0123456789");  // SQL takes one as an option's value.
    if ((!gap.contains('=') && !number) || text_.substr(begin).starts_with("${")) return name_end;
    const std::size_t end =
        std::min(text_.find_first_of(gap == "=" ? ";& '\"\r\n" : ";,) \t\r\n", begin), text_.size());
    const std::string_view value = std::string_view{lowered_}.substr(begin, end - begin);
    const std::size_t dot = value.find('.');
    const auto names_column = [](std::string_view name) { return secrecy_of(name) != Secrecy::none; };
    if (dot != std::string_view::npos && (names_column(value) || names_column(value.substr(0, dot)))) return end;
    return cover(begin, end);
  }

  /// `password 'x'`, `"password", "x"`, `'password': 'x'`, `"password" -> "x"`, `password=x;`, `password={x}`.
  std::size_t mask_value(std::size_t name_begin, std::size_t name_end) {
    const Secrecy secrecy = secrecy_of(text_.substr(name_begin, name_end - name_begin));
    if (secrecy == Secrecy::none) return name_end;
    // In `"$PASSWORD"` the quote closes a string.
    if (name_begin > 0 && is_at(name_begin - 1, "$") && is_at(name_end, secret_quotes)) return name_end;
    const bool quoted = is_quoted(name_end);
    std::size_t at = name_end;
    if (quoted) at += is_at(at, "\\") ? 2 : 1;
    if (secrecy == Secrecy::doubtful && quoted && is_at(at, ",") && !is_being_set(name_begin)) return name_end;
    const std::string_view between = quoted ? " \t\r\n\\=:,->]" : " \t\r\n\\=:";
    while (is_at(at, between) && at < name_end + longest_secret_gap) ++at;
    if (at > name_end && is_at(at, "rRfFs") && is_at(at + 1, secret_quotes)) ++at;  // A program's prefix to a string.
    if (is_at(at, secret_quotes)) return mask_strings(at);
    if (secrecy == Secrecy::doubtful && text_.substr(name_end, at - name_end) != "=") return name_end;
    return at > name_end && at < text_.size() ? mask_bare_value(name_end, at) : name_end;
  }

  /// What follows `IDENTIFIED BY`, with or without quotes.
  std::size_t mask_account_password(std::size_t begin) {
    const std::size_t at = text_.find_first_not_of(" \t\r\n", begin);
    if (at == begin || at == std::string_view::npos || text_.substr(at).starts_with("${")) return begin;
    return is_at(at, secret_quotes) ? mask_strings(at) : cover(at, text_.find_first_of(" \t\r\n;'\"", at));
  }

  /// The lines of a key in PEM form, which follow its `BEGIN` line.
  std::size_t mask_key_block(std::size_t begin) {
    constexpr std::size_t longest_label = 40;
    const std::size_t from = begin - std::min(begin, longest_label);
    if (!std::string_view{lowered_}.substr(from, begin - from).contains("-begin ")) return begin;
    return cover(begin, lowered_.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+/=\\ \t\r\n", begin));
  }

  /// The password in `user<separator>password@host`.
  std::size_t mask_login(std::size_t begin, char separator, std::string_view url_ends) {
    std::string_view url = text_.substr(begin, longest_login);
    url = url.substr(0, url.find_first_of(url_ends));
    const std::size_t host = url.rfind('@');
    const std::size_t password = url.substr(0, host).find(separator);
    if (host == std::string_view::npos || password == std::string_view::npos) return begin;
    return cover(begin + password + 1, begin + host);
  }

  std::size_t mask_url_login(std::size_t begin) { return mask_login(begin, ':', " ;'\"\n"); }
  std::size_t mask_oracle_login(std::size_t begin) { return mask_login(begin, '/', " '\n"); }

  std::string_view text_;
  std::string lowered_;
  std::string masked_;
};

}  // namespace

std::string mask_secrets(std::string_view text) { return SecretMasker{text}.mask(); }

}  // namespace hintsight
