"""Reads what a heading, a prefix or a table's cell calls the text under it, in English and eleven other languages."""

import re
from functools import lru_cache

from thoughtline.summary.points import Label
from thoughtline.text.outline import Piece

# A name must be the whole label, but for qualifiers: "Rejected requests" and "Possible causes" are no verdicts.
_QUALIFIER = (
    r"(?:(?:the|my|our|a|so|ok(?:ay)?|and|but|final|key|main|real|actual|true|confirmed|underlying|overall|hard|other"
    r"|additional|new|one|two|three|quick|short|brief|chosen|selected|recommended|permanent|minimal|proper|correct"
    r"|applied|implemented|also|still|known|executive|technical|functional|non-functional|business),? )*"
)
_IDEAS = (
    r"(?:options?|alternatives?|approach(?:es)?|ideas?|hypothes[ie]s|theor(?:y|ies)|candidates?|attempts?|designs?"
    r"|strategy \d)"
)
_GIVEN_UP = r"(?:rejected|ruled[ -]out|discarded|abandoned|dismissed|refuted|eliminated|set aside|decided against)"
_NAMES: dict[Label, str] = {
    "rejected": rf"(?:\w+ and |things |what (?:i|we|was) |why |(?:i|we) )?{_GIVEN_UP}"
    rf"(?: {_IDEAS}| fix(?:es)?| causes?| so far)?"
    rf"|(?:other )?{_IDEAS} (?:considered and |tried and |i |we |that were )?"
    rf"(?:{_GIVEN_UP}|dropped|not (?:taken|chosen|pursued))"
    rf"|(?:considered|tried),? (?:and|but) (?:dropped|reverted|failed|not \w+)|dropped(?: {_IDEAS})?|failed {_IDEAS}"
    rf"|dead[ -]ends?"
    r"|not (?:doing|pursu(?:ed|ing)|chosen|taken|adopted|the cause|going with)|won't do|red herrings?"
    r"|(?:what|things that) did(?:n't| not) (?:work|help)|did(?:n't| not) (?:work|help)"
    r"|verworfene?(?: \w+)?|ausgeschlossen|abgelehnt|sackgassen?|(?:\w+ )?(?:rejeté|écarté|abandonné)e?s?"
    r"|(?:\w+ )?(?:descartad|rechazad|rejeitad)[oa]s?|(?:\w+ )?scartat[oaie]|afgewezen|verworpen|odrzucon[eoa]"
    r"|отклонен[оы]|отвергнут[оы]|исключено|(?:отклон[её]нные|отвергнутые) \w+"
    r"|已?(?:排除|否决|放弃)(?:的?方案|项|的?选项)?|不采用|未采用|却下(?:した)?案?|不採用案?|除外|기각|제외|배제",
    "cause": r"(?:root[ -])?causes?(?: analysis| found| identified)?|diagnosis|culprit|rca|why it \w+(?: \w+)?"
    r"|what (?:went|was) wrong|(?:haupt|grund|fehler)?ursachen?|cause (?:racine|principale|profonde)|diagnostic"
    r"|causa(?: ra[ií]z| principal[e]?)?|diagnóstico|oorzaak|przyczyna|(?:корневая |основная )?причина"
    r"|(?:根本)?原因|根因|(?:근본 )?원인",
    "decision": r"fix(?:es|ed)?(?: applied| made)?|solution|resolution|remed(?:y|iation)|workaround|decisions?|decided"
    r"|recommendations?|answer|verdict|choice|chosen|winner|adopted|change|changes(?: made| applied)"
    r"|what (?:i|we) (?:do|did|changed)"
    r"|(?:chosen|selected|final|recommended|best) (?:approach|option|design)"
    r"|lösung|behebung|entscheidung|empfehlung|correctif|décision|recommandation|solución|decisión|arreglo|corrección"
    r"|solução|decisão|correção|soluzione|decisione|correzione|oplossing|besluit|beslissing|rozwiązanie|decyzja"
    r"|решение|исправление|(?:最终|解决|修复)(?:方案|办法|方法)?|决定|决策|解決策|対策|対応|修正|決定"
    r"|해결(?:책| 방법)?|결정|수정",
    "summary": r"conclusions?|summary(?: of [\w ]{1,30})?|outcome|takeaways?|tl;?dr|bottom line|in short|in summary"
    r"|final"
    r"|wrap[ -]up|recap|done|fazit|ergebnis|zusammenfassung|schlussfolgerung|résumé|bilan|conclusión|resumen|conclusão"
    r"|resumo|conclusion[ei]|riepilogo|conclusie|samenvatting|wniosek|wnioski|podsumowanie|вывод(?:ы)?|итог(?:и)?"
    r"|结论|結論|总结|まとめ|결론|요약",
    "constraint": r"constraints?|requirements?|non-negotiables?|must[ -]haves?|(?:ground )?rules?|restrictions?|limits"
    r"|vorgaben?|randbedingung(?:en)?|anforderung(?:en)?|einschränkung(?:en)?|contraintes?|exigences?"
    r"|restricci(?:ón|ones)"
    r"|requisit(?:os?|i)|restriç(?:ão|ões)|vincol[oi]|randvoorwaarden?|eisen|ograniczeni[ae]|wymagani[ae]"
    r"|ограничени[ея]"
    r"|требовани[ея]|(?:约束|限制|制約)(?:条件)?|要求|前提|要件|제약(?: 조건| 사항)?|요구 ?사항",
    "open": r"open(?: (?:questions?|issues?|points?|items?))?|unresolved|unknowns?|unverified|risks?|caveats?"
    r"|to[ -]?dos?"
    r"|follow[ -]?ups?|remaining(?: \w+)?|outstanding|left to do|offene?(?: \w+)?|questions? ouvertes?|à faire"
    r"|pendientes?"
    r"|preguntas abiertas|pendências?|questioni aperte|open vragen|otwarte(?: \w+)?|открытые вопросы|待办|待定|未解决"
    r"|遗留问题"
    r"|未解決|残課題|미해결",
    "plan": r"(?:action |implementation )?plan(?: of \w+)?|next(?: steps?)?|nächste schritte|prochaines étapes"
    r"|próximos pas+os"
    r"|prossimi passi|план|计划|下一步|計画|계획",
    "options": rf"(?:(?:possible|candidate|potential|first|second|third|another|remaining) )?{_IDEAS}"
    rf"(?: [a-z1-9]| #\d)?"
    r"(?: considered| on the table)?|h\d|plan [a-d]|(?:possible|potential|candidate|likely) \w+|suspects|possibilities"
    r"|optionen|hypothesen?|vermutung|hypothèses?|opciones|hipótesis|opções|hipóteses?|ipotesi|гипотез[аы]|假设"
    r"|方案[一二三a-d1-9]|仮説|가설",
    "evidence": r"evidence|findings?|observations?|symptoms?|verification|validation|test(?:s|ing)|notes?|side note"
    r"|context"
    r"|background|impact|measurements?",
}
_LABELS = {label: re.compile(rf"{_QUALIFIER}(?:{names})") for label, names in _NAMES.items()}
_DECORATION = re.compile(r"^[\W\d_]+|\([^)]*\)|[\W_]+$")
_SECOND_NAME = re.compile(r"[:：]| [-–—] | ?[/&+,] ?| (?:and|und|et|y) ")
_VERDICT_COLUMN = re.compile(r"verdict|decision|keep|chosen|adopt|viable|urteil|entscheidung|结论|決定")
_ONE_OPTION = re.compile(
    r"\b(?:option|alternative|approach|idea|hypothesis|theory|candidate|attempt|design|strategy|plan|h\d|vermutung)\b|方案.|假设"
)
_CROSSED = re.compile(r"[❌✗✘🚫⛔]")


@lru_cache(maxsize=1_024)
def label_named(name: str) -> Label | None:
    """Tell what a heading or a prefix names. Of "Cause and fix" or "Option A: Redis", the first part decides."""
    plain = " ".join(_DECORATION.sub("", name[:100].lower().replace("’", "'")).split())
    for part in (plain, _SECOND_NAME.split(plain, 1)[0]):
        for label, names in _LABELS.items():
            if names.fullmatch(part):
                return label
    return None


def is_bare_label(piece: Piece) -> bool:
    """Tell whether the piece is a heading that only names its section."""
    plain = _DECORATION.sub("", piece.text)
    return piece.kind == "heading" and not re.search(r"[:：,]| [-–—] ", plain) and label_named(piece.label) is not None


def row_label(row: Piece) -> Label | None:
    """Tell what a table's row is called by its first cell, by a verdict in another, or by its first column."""
    columns, cells = row.parent.cells if row.parent else [""], row.cells
    own, heading = label_named(cells[0]), label_named(columns[0])
    if own not in {None, "options"}:
        return own
    for column, cell in zip(columns[1:], cells[1:], strict=False):
        if verdict := _verdict(column.lower(), cell.lower().strip(".!"), lists_options=heading == "options"):
            return verdict
    return heading if heading in {"rejected", "options", "constraint"} else None


def _verdict(column: str, cell: str, *, lists_options: bool) -> Label | None:
    gives_verdicts = bool(_VERDICT_COLUMN.search(column)) or (
        lists_options and column in {"status", "result", "outcome"}
    )
    # In a table of requests and their statuses, "rejected" is a result.
    if label_named(cell) == "rejected" and (gives_verdicts or lists_options or cell not in {"rejected", "dropped"}):
        return "rejected"
    if gives_verdicts and (is_crossed_out(cell) or cell in {"no", "out", "drop", "reject"}):
        return "rejected"
    return (
        "decision"
        if gives_verdicts and cell in {"chosen", "adopted", "adopt", "selected", "winner", "picked"}
        else None
    )


def is_crossed_out(text: str) -> bool:
    return bool(_CROSSED.search(text))


def names_several(label: str) -> bool:
    """Tell whether a heading stands over several options, unlike "Option B" or "First idea"."""
    return label_named(label) == "options" and not _ONE_OPTION.search(label.lower())
