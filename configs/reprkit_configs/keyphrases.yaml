# Each document's key phrases, best first: runs of words that are central in its graph-of-words.
steps:
  - compounds  # words as they are written, such as T-cell and IL-6
  - stopwords: {gaps: true, keep_negations: false, keep_acronyms: true}  # add `language: french`
  - stopwords:  # English words that fill a sentence, and seldom name its subject
      gaps: true
      keep_acronyms: true
      words: [
        able, according, across, actually, al, allow, allowed, allowing, allows, almost, along,
        already, also, although, always, among, another, anyone, anything, applied, around, based,
        became, become, becomes, besides, best, better, called, came, certain, come, comes, compared,
        consider, considered, considering, consists, demonstrate, demonstrated, describe, described,
        describes, despite, developed, different, discuss, discussed, discusses, done, due, e.g,
        either, else, enough, especially, et, etc, even, ever, every, everyone, everything, far,
        find, finds, first, following, found, four, furthermore, get, gets, getting, give, given,
        gives, go, goes, going, got, hence, however, i.e, include, included, includes, including,
        instead, introduce, introduced, known, least, less, "let's", like, made, make, makes,
        making, many, may, might, moreover, much, must, namely, need, needed, needs, new, next,
        obtain, obtained, often, one, ones, others, otherwise, per, perhaps, possible, present,
        presented, presents, propose, proposed, proposes, provide, provided, provides, providing,
        quite, rather, really, require, required, requires, respectively, said, say, says, see,
        seem, seems, seen, several, shall, show, showed, shown, shows, since, someone, something,
        still, take, taken, takes, therefore, though, three, throughout, thus, together, told,
        toward, towards, two, unless, upon, us, use, used, uses, using, usually, various, via, want,
        well, whereas, whether, whose, within, yes, yet,
      ]
  - keyphrases: {top: 10}
