use regex::Regex;

use super::page::{Page, REPOSITORY};

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &Page) -> Vec<String> {
    let headings = page.prose().flat_map(str::lines).filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
    };
    headings.map(anchor).collect()
}

#[test]
fn every_link_within_the_project_resolves() {
    let link = Regex::new(r"\]\(([^):#]*)(?:#([^)]*))?\)").unwrap();
    let mut broken = Vec::new();
    for page in Page::all() {
        for found in page.prose().flat_map(|text| link.captures_iter(text)) {
            let target = match &found[1] {
                "" => page.path.clone(),
                file => page.path.with_file_name(file),
            };
            let has = |anchor: &str| anchors(&Page::read(&target)).iter().any(|it| it == anchor);
            if !target.exists() || found.get(2).is_some_and(|anchor| !has(anchor.as_str())) {
                broken.push(format!("{}: {}", page.path.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let readme = Page::read("README.md").text;
    for page in Page::all() {
        let path = page.path.strip_prefix(REPOSITORY).unwrap();
        let is_listed = readme.contains(&format!("]({}) |", path.display()));
        assert!(is_listed || !path.starts_with("docs"), "README.md lacks {}", path.display());
    }
}
