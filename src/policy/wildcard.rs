//! Plain matching of names. In a wildcard, `[` and `?` are ordinary characters.

/// Whether `pattern` matches the whole of `name`. A `*` stands for any text.
pub fn matches(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail));
    let find_all = |inner| {
        middle.split('*').try_fold(inner, |rest: &str, part| Some(rest.split_once(part)?.1))
    };
    inner.and_then(find_all).is_some()
}

/// Whether `word` is in `list`, whose words stand a space apart.
pub fn has_word(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}
