"""Finding measure word + noun pairs, in raw or tagged text.

Each token gets a letter for its role, and one regular expression over the letters finds the head.
"""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mingci.arrays import Flags, Ints
from mingci.concepts.dictionary import Dictionary, listed_ending
from mingci.corpus.text import TaggedText
from mingci.search.shard import Shard

PAIRS = pa.schema(
    [
        ("noun", pa.string()),
        ("measure_word", pa.string()),
        # The noun with the word before it, since a segmenter may cut 火星车 in two.
        ("compound", pa.string()),
        # From the numeral to the noun: 三辆红色的汽车.
        ("phrase", pa.string()),
        ("sentence", pa.int32()),
        ("fingerprint", pa.int64()),
    ]
)

_INDIVIDUAL = (
    "个位名只条座块份场片根张件道项家部颗股支台笔段层把间株篇幅本棵枚辆门朵头首句粒艘架款栋盏尊"
    "桩匹节封扇则具顶枝堵幢堂宗柄杆所处届期册页卷集户例剂幕起种类轮声口阵顿番缕丝滴"
)
_GENERAL = ("个", "种")
_COLLECTIVE = "套副对双批群堆束串组排丛捆伙队簇沓摞叠撮团列"
_CONTAINER = "瓶杯碗袋盆盘勺盒包桶锅罐壶箱篮筐碟坛桌身"
_UNITS = ("公斤", "千克", "公顷", "公里", "平方米", "立方米", "美元", *"元吨斤克升亩")
# More often a verbal measure, an adverb or a noun: 去过三次北京, 一面走一面唱.
_DOUBTFUL = "次趟面手方眼线路出通发员尾床班任代抹袭曲记味行局档挺管"
_DOUBTFUL_FORMS = (
    "[一][起道块头口声]|[这那][只对把则所起]|[该某各此本][部片所间处家队组户段本]|四处"
    "|第.+[条款节项页卷]|.+万[把只]"
)
# Tagged as measure words, but they count times and actions, or give a size.
_NOT_NOMINAL = "[年月日天周岁秒分时夜点号级倍遍回下些米里度步线人等]"
_MEASURE_WORD = "|".join([*_UNITS, f"[{_INDIVIDUAL}{_COLLECTIVE}{_CONTAINER}{_DOUBTFUL}]"])
_NUMBER = "[0-9〇零一二两三四五六七八九十百千万亿廿卅壹贰叁肆伍陆柒捌玖拾佰仟几半]"
_NUMERAL = f"(?:第|上|近|好|数|[0-9]+[.,])?{_NUMBER}+[多余来]?[万亿]?"
_DETERMINER = f"[这那哪每某]?{_NUMERAL}|[这那哪每某各该此首整数多余]|若干|无数|好多"
_NOUN_ENDINGS = "费金社馆院厂店船艇车机器员师者家品物服鞋树林楼塔报"
_SIZE = "[大小整]"
_FUSED = f"^(?P<numeral>{_DETERMINER}|){_SIZE}?(?P<measure>{_MEASURE_WORD})(?P<rest>.*)$"

# A later row overrides an earlier one. Whatever has no role is `o`, and may stand in a clause.
_ROLES_BY_TAG = {
    "v": "v|vd|vg|vi|p",
    "z": "d|dg|df|zg|ad",
    "a": "a|ag|an|b|z",
    "i": "i|l",
    "p": "j|eng|s|t",
    "N": "n.+",
    "n": "n|nz|ng",
    "e": "vn",
    "f": "f",
    ".": "w|y|e",
}
_ROLES_BY_FORM = {
    "a": r"\p{Han}{1,3}[色式型性级]|[大小老新旧破长高]",
    "p": "[A-Za-z][A-Za-z0-9]*",
    "n": "者",
    ".": r"[^\pL\pN]+|是|了|就|都|也|却|还|才|但|说",
    '"': '[“”"「」‘’]',
    "&": "[、和与及或而]",
    "x": "[式型]",
    "d": "的",
}
_PHRASE = re.compile(
    r"""Q (?:
        (?: [azi&"]*[ai]                # 红色的
          | [nNpe]+ z* [ai]             # 经验丰富的
          | z*v [vzainNpeof&"]{0,7}     # 来自北京的
        ) "?d
      ){0,2}+
      (?: (?:z?[ai]|")* (?:[nNpe]"?a?){0,3}
          (?P<near>[ne] | (?<![ne])N(?![aNpd]))
          "? (?![nex] | z+[aiv]{1,2}d | [ai]{1,2}v?d)
        | [aNp"]* [Np] (?=d)            # 一位北京的朋友
      )
      (?: d [anNpe]{0,3} (?P<far>[ne]) (?![nedx]) | (?!d) )
    """.encode(),
    re.VERBOSE,
)


def find_pairs(text: TaggedText, dictionary: Dictionary) -> pa.Table:
    """A row for each pair, in order. The dictionary mends tags and settles doubtful readings."""
    words = text.vocabulary["word"].combine_chunks()
    measure_words, fused_nouns, has_numeral = _split_words(text, dictionary)
    anchors, firsts = _anchors(text, measure_words.is_valid().to_numpy(False), has_numeral)
    roles = _roles(text, dictionary)[text.token_words]
    is_fused = fused_nouns.is_valid().to_numpy(False)[text.token_words[anchors]]
    roles[anchors[~is_fused]] = ord("Q")

    spans = [(m.start(), m.start("near"), m.start("far")) for m in _PHRASE.finditer(roles.data)]
    spans += [(anchor, anchor, -1) for anchor in anchors[is_fused].tolist()]
    at, near, far = np.array(sorted(spans), np.int64).reshape(-1, 3).T
    starts = text.token_starts[firsts[np.searchsorted(anchors, at)]]
    measures = measure_words.take(text.token_words[at])

    quantifiers = pa.array(text.strings(starts, text.token_starts[at + 1]), pa.string())
    is_doubtful = pc.match_substring_regex(quantifiers, f"^(?:{_DOUBTFUL_FORMS})$|[{_DOUBTFUL}]$")
    heads, is_listed, needs_listing = _choose_heads(
        text, roles, dictionary, measures.to_pylist(), at, near, far
    )
    keep = (heads == at) | is_listed | ~(needs_listing | is_doubtful.to_numpy(False))
    at, heads, starts = at[keep], heads[keep], starts[keep]

    sentences, ends = text.sentence_at(starts), text.token_starts[heads + 1]
    columns = [
        pc.coalesce(
            fused_nouns.take(pa.array(text.token_words[at], mask=heads != at)),
            words.take(text.token_words[heads]),
        ),
        measures.filter(keep),
        pc.if_else(
            (heads - 1 > at) & (roles[heads - 1] != ord("d")),
            pa.array(text.strings(text.token_starts[heads - 1], ends), pa.string()),
            None,
        ),
        text.strings(starts, ends),
        sentences,
        text.fingerprints[sentences],
    ]
    return pa.table(columns, schema=PAIRS)


def gather_pairs(tables: Iterable[pa.Table], shards: Sequence[Shard]) -> pa.Table:
    """The pairs of all shards, with a column `shard`, less those of repeated sentences."""
    parts = []
    for number, (table, shard) in enumerate(zip(tables, shards, strict=True)):
        kept = table.filter(~shard.is_repeat(table["sentence"].to_numpy()))
        parts.append(kept.append_column("shard", [np.full(len(kept), number, np.int32)]))
    return pa.concat_tables(parts)


def _choose_heads(
    text: TaggedText,
    roles: Ints,
    dictionary: Dictionary,
    measure_words: list[str],
    at: Ints,
    near: Ints,
    far: Ints,
) -> tuple[Ints, Flags, Flags]:
    """Each phrase's head, whether the dictionary bears the pair out, and whether it has to.

    `at` is the measure word's token; `near` and `far` are the nouns before and after 的, or -1.
    """

    def nouns_at(tokens: Ints) -> list[str]:
        return text.strings(text.token_starts[:-1][tokens], text.token_starts[1:][tokens])

    def fits(tokens: Ints) -> Flags:
        nouns = nouns_at(tokens)
        listed = {noun: dictionary.get(listed_ending(noun, dictionary), ()) for noun in set(nouns)}
        pairs = zip(nouns, measure_words, strict=True)
        is_listed: Flags = np.array([word in listed[noun] for noun, word in pairs], bool)
        return is_listed & (tokens >= 0)

    is_particular = np.array([word not in _GENERAL for word in measure_words], bool)
    # 那辆汽车大白天, 三名工人生产: the noun before the last fits, so the phrase ended there.
    is_overrun = (is_particular | (roles[near] == ord("e"))) & (near - 1 > at) & ~fits(near)
    is_verb = (roles[near] == ord("e")) & is_particular
    near = near - (is_overrun & (roles[near - 1] == ord("n")) & (fits(near - 1) | is_verb))
    # 那辆汽车的轮胎, 一件丝绸的衣服: with a noun either side of 的, only one of them may fit.
    near_fits, far_fits = fits(near), fits(far)
    heads = np.where((near < 0) | (far_fits & ~near_fits & is_particular), far, near)
    # Behind modifiers, a noun is in doubt if it is known for other measure words, or unlike any.
    nouns = nouns_at(heads)
    is_known = np.array([noun in dictionary for noun in nouns], bool)
    is_strange = np.array([not listed_ending(noun, dictionary) for noun in nouns], bool)
    follows_noun = np.isin(roles[heads - 1], list(b"nNpe"))
    is_distant = (heads > at + 1) & ((is_particular & is_known) | is_strange) & follows_noun
    is_listed = np.where(heads == far, far_fits, near_fits & ~far_fits)
    return heads, is_listed, is_distant | (far >= 0) | (roles[heads] == ord("e"))


def _split_words(text: TaggedText, dictionary: Dictionary) -> tuple[pa.Array, pa.Array, Flags]:
    """For each word id: the measure word in it, the noun in it, and whether it has a numeral.

    Segmenters make one token of 三艘, 一条条, 本书 and 一封信, but 一把手 is no pair.
    """
    words = text.vocabulary["word"].combine_chunks()
    parts = pc.extract_regex(words, _FUSED)
    numerals, measures, rests = parts.flatten()
    is_whole = pc.or_(pc.equal(rests, ""), pc.equal(rests, measures)).fill_null(False)
    rows = np.flatnonzero(parts.is_valid().to_numpy(False))
    has_noun = np.zeros(len(parts), bool)
    pairs = zip(rests.take(rows).to_pylist(), measures.take(rows).to_pylist(), strict=True)
    has_noun[rows] = [word in dictionary.get(noun, ()) for noun, word in pairs]
    has_noun &= ~is_whole.to_numpy(False)
    is_tagged = text.has_tag("q") & text.has_form(r"\p{Han}") & ~text.has_form(_NOT_NOMINAL)
    tagged = pc.if_else(is_tagged, words, None)
    return (
        pc.if_else(pc.or_(is_whole, has_noun), measures, tagged),
        pc.if_else(has_noun, rests, None),
        pc.not_equal(numerals, "").fill_null(False).to_numpy(False),
    )


def _anchors(text: TaggedText, has_measure_word: Flags, has_numeral: Flags) -> tuple[Ints, Ints]:
    """The tokens whose measure word follows a numeral, and the token where each numeral starts."""
    ids = text.token_words
    at = np.flatnonzero(has_measure_word[ids])
    before = at - 1 - text.has_form(_SIZE)[ids[at - 1]] * (at > 1)
    follows_numeral = text.has_form(f"{_DETERMINER}|[多余来][万亿]")[ids[before]]
    keep = follows_numeral | has_numeral[ids[at]]
    return at[keep], np.where(follows_numeral, before, at)[keep]


def _roles(text: TaggedText, dictionary: Dictionary) -> Ints:
    roles = np.full(len(text.vocabulary), ord("o"), np.uint8)
    for role, tags in _ROLES_BY_TAG.items():
        roles[text.has_tag(tags)] = ord(role)
    # jieba has 海洋 as a place name and 杀手 as a verb.
    is_listed = pc.is_in(text.vocabulary["word"], pa.array(dictionary, pa.string())).to_numpy()
    is_long = text.has_form("..+")
    roles[is_listed & text.has_tag("n.+|j|l|s|x")] = ord("n")
    roles[is_listed & is_long & text.has_tag("v|a|an|b|d|m|t|i|z")] = ord("e")
    roles[text.has_tag("v|vn|l|n.+") & text.has_form(f"..+[{_NOUN_ENDINGS}]")] = ord("n")
    roles[text.has_tag("v|l") & text.has_form(f".[{_NOUN_ENDINGS}会]")] = ord("e")
    # The end of a compound, as in 太阳 花, or else a verb: what stands before it is in doubt.
    roles[is_listed & ~is_long & text.has_tag("v|m|q|k|zg|g") & ~text.has_form("会")] = ord("x")
    for role, forms in _ROLES_BY_FORM.items():
        roles[text.has_form(forms)] = ord(role)
    return roles
