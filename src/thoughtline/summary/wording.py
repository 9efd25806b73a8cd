"""The plain words by which an agent concludes, gives something up, states a rule or leaves a question open.

Each cue is matched against a sentence in lower case.
"""

import re


def _cue(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives))


_OPENING = r"^\W*(?:(?:ok(?:ay)?|so|now|then|and|but|also|well|fine|right|hmm+|actually|wait|instead|no)[,:]? )*"
_WE = r"\b(?:i|we)(?:'m|'re|'ve|'ll|'d| am| are| have| will| had)?(?: \w+ly| now| just| then| also| going to| have to)*"
_IT = r"(?:it|that|this|them|those|these|both)"
_IDEA = (
    r"(?:idea|theory|hypothesis|guess|hunch|approach|option|attempt|plan|explanation|story|route|design|experiment"
    r"|lead|suspicion|assumption|alternative|prototype|workaround|strategy|direction|avenue|line of \w+)"
)
_IS = (
    r"(?:, then,| here| \w+ly| all along)? (?:is|was|turn(?:s|ed) out to be)"
    r"(?! not\b|n't| (?:still )?un(?:clear|known)| elsewhere| somewhere| fixed| gone| that i\b)"
)
_END = r"(?= ?(?:[.,;:!)—]|$| (?:too|as well|again|then|either|because|since|for|on the|and i)\b))"

CAUSE = _cue(
    rf"\b(?:root cause|(?:the|its) (?:cause|culprit)|(?:real|actual|underlying|true) "
    rf"(?:cause|problem|issue|reason|bug|culprit))"
    rf"(?: (?:of|for) [^,.;]{{1,60}}?)?{_IS}\b",
    rf"\bthe reason for [^,.;]{{1,60}}?{_IS}\b",
    r"(?<!not)(?<!n't) (?:is|was|are|were) the (?:root cause|cause|culprit|bug)\b(?! (?:report|tracker))",
    r"\b(?:that|there|here)'s (?:the|our|my) (?:root cause|cause|culprit|bug)\b",
    r"\b(?:is|was|are|were) (?:\w+ly )?caused by\b|\b(?:comes?|came|boils?) down to\b"
    r"|\bfound the (?:root cause|cause|bug|culprit)\b",
    r"\b(?:die ursache (?:ist|war)|la cause est|la causa (?:es|era|è)|a causa é)\b(?! nicht| pas)"
    r"|(?:根本)?原因(?:就?是|在于|は)",
)
PROBLEM = _cue(rf"\bthe (?:whole |core |main )?(?:bug|issue|problem|trouble){_IS}\b")
"""A cause, unless it opens the session or objects to an idea."""
DECISION = _cue(
    rf"\b(?:the|my|our) (?:(?:right|real|proper|correct|final|actual|simplest|cleanest|best|whole|minimal) )?"
    rf"(?:fix|solution|decision|answer|recommendation|choice|remedy|conclusion|change)(?: for [^,.;]{{1,40}}?)?{_IS}\b"
    rf"(?! (?:in)?complete| small| simple\b| trivial| safe| done| committed)",
    rf"{_WE} (?:go(?:ing)? with|went with|decided (?:on|to|that)(?! not| check| look)|settl(?:e|ed|ing) on"
    rf"|cho(?:se|ose|sen)(?! not)"
    r"|recommend(?! against)|conclude|adopt(?:ed|ing)?|opt(?:ed|ing)? for|stick(?:ing)? with)\b",
    r"\bwe(?:'ll| will) (?:use|pick|stay with|switch to)\b|\blet's (?:go|stick) with\b"
    r"|\bwhat (?:i|we)(?:'ll| will) do is\b",
    r"\bthe (?:right|best|correct|proper) (?:thing|way|move|approach)(?: to do| here)? is\b"
    r"|^(?:option )?\S+(?: \S+)? it is[.!]$",
    rf"{_OPENING}(?:going with|settled on|decided (?:on|to)|fix (?:is|=)|fixed (?:it )?by|ended up with"
    rf"|(?:the )?plan is settled)",
    r"\b(?:die lösung ist|la solution est|la solución es|a solução é|la soluzione è)\b|决定(?:采用|使用)"
    r"|最[后终]的?(?:做法|方案)是|解决(?:办法|方案)是",
)
SUMMARY = _cue(
    rf"{_OPENING}(?:in (?:short|summary|conclusion|sum)|to (?:sum up|summari[sz]e|conclude)|summing up|wrapping up"
    rf"|to wrap up|tl;?dr"
    rf"|bottom line)\b",
    r"\blet me (?:summari[sz]e|recap)\b(?!.*\b(?:plan|need|will|should))",
)
QUALIFIES = _cue(
    r"(?:(?:hmm+|wait|oh|no),? )*(?:but|however|except|although|though|yet|unless|that said|unfortunately|actually"
    r"|no)\b"
)
"""The sentence before such a one would mislead by itself."""
NOT_YET = _cue(
    r"\b(?:if|whether|unless|until|once|either|assum\w+|suppos\w+|thought|believed|suspected|maybe|perhaps|possibl[ey]"
    r"|probably"
    r"|likely|might|may|could|would|seems?|think|guess|suspect|bet|not sure|doubt|confirm|verify|check"
    r"|what(?! it| i\b| we\b))\b"
)
"""Before a verdict, these make it a guess or a condition."""

GIVES_UP = _cue(
    r"\brul(?:e[sd]?|ing) (?:[\w'-]+ ){0,5}out\b(?! of)|\b(?:is|was|a|'s) dead[ -]end\b(?! \w+s\b)|^dead end"
    r"|\bred herring",
    r"^(?:out|reverting|reverted|eliminated)[.!]?$|^(?:verdict|decision): (?:no[.,]|out\b|rejected|eliminated)"
    r"|, (?:eliminated|rolled back|reverted)[.!]?$|\boff the list\b|\beliminates h\d\b",
    r"[,;] so (?:\S+ ){1,4}(?:is|are) (?:out|cleared)(?: too| as well)?[.!]?$",
    r"\bso much for\b|\boff the table\b|\bnon-?starter\b|\ba no-go\b|\bnever mind\b|\bno thanks\b|\bdecided against\b",
    rf"{_WE} (?:abandon|discard|reject|scrapp?|ditch|shelv|withdraw|rul)(?:e|ed|ing|n)? "
    rf"(?:{_IT}{_END}|(?:\S+ ){{1,5}}{_IDEA}\b)",
    rf"{_WE} (?:abandon(?:ed|ing)?|scrap(?:ped|ping)?|ditch(?:ed|ing)?|shelv(?:e|ed|ing)|withdrawing"
    rf"|(?:giv(?:e|en|ing)|gave) (?:{_IT} )?up(?! after| when| if| once| and return)"
    r"|let(?:ting)? (?:(?:\w+ )?go|the (?:\S+ ){1,3}go\b)|pass(?:ing)? on (?:it|that)|set(?:ting)? (?:\S+ ){1,5}aside"
    r"|back(?:ed|ing)? (?:\w+ )?out"
    rf"|leav(?:e|ing) {_IT} out|cross(?:ed|ing)? (?:\w+ )?off|not (?:pursuing|keeping|doing|going (?:with|down|ahead))"
    rf"|decided not to)\b",
    rf"(?:{_WE}|\blet me|\blet's|{_OPENING}|[,;] (?:so )?) ?(?:drop(?:ped|ping)?|forget|scratch|scrap(?:ping)?"
    rf"|abandon(?:ed|ing)?|discard(?:ed|ing)?"
    rf"|reject(?:ed|ing)|revert(?:ed|ing)?|und(?:o|id|oing)) (?:{_IT}(?: one| change| script| branch| diff"
    rf"| patch)?{_END}|(?:\S+ ){{0,5}}{_IDEA}\b)",
    rf"(?:{_OPENING}|[,;] (?:so )?)(?:forget|scrap|abandoning|giving up|not (?:pursuing|doing|going with)"
    rf"|backing (?:\w+ )?out|undoing)\b",
    rf"(?:{_OPENING}|[,;:—(-] ?(?:so )?)(?:abandoned|discarded|scrapped|refuted|disproved|dismissed"
    rf"|crossed off|backed out){_END}|(?:^|[;:—(-] ?)rejected[.)]?$",
    rf"\b{_IDEA}(?: [a-z1-9]|, then,)? (?:is |was |has been |'s )?(?:\w+ly )?(?:wrong|dead|out|rejected|discarded"
    rf"|abandoned|dropped|refuted|disproved"
    rf"|dies|falls apart|does(?:n't| not) (?:survive|hold|fit|work)|won't work|(?<!attempt )fail(?:s|ed)){_END}",
    r"\b(?:option|hypothesis|idea|approach) [a-z1-9] (?:dies|fails|loses|is out)\b"
    r"|\bh\d (?:is )?(?:discarded|rejected|dead|out|refuted)\b",
    rf"\b(?:i|we)\b[^.;]{{0,150}}\b(?:and|so|but)(?: then)? (?:backed {_IT} out|gave {_IT} up"
    rf"|(?:dropped|abandoned|scrapped|discarded|undid|reverted) (?:it|that){_END})",
    r"\b(?:let me|i'll|i'm going to|time to)(?: step back and)? (?:throw (?:away|out)|scrap|abandon|give up"
    r"|revert (?:this|that|my|it|the (?:\S+ ){0,3}changes?))\b",
    r"\b(?:wrong|bad) (?:guess|lever|track|turn|idea|lead|theory|hypothesis)\b|\blost that bet\b"
    r"|\b(?:i|we) can cross (?:\w+ )?off\b",
    r"\b(?:is|are|was|were|'s) (?:innocent|exonerated|off the hook)\b|^(?:so )?(?:that|this) eliminates "
    r"(?:a|an|the possibility)\b",
    r"\b(?:verworfen|verwerfe|scheide[nt] (?:\w+ )?aus|j'(?:écarte|abandonne)|(?:est|sont) (?:donc )?écartée?s?"
    r"|descarto|queda descartad[oa])\b",
    r"放弃(?:[这该此了。，]|$)|(?:所以|决定|我们?|只好)放弃|不采用|行不通|(?<![能法未])排除(?!在)|却下|見送|断念",
)
"""Enough by itself."""
TURNS_DOWN = _cue(
    rf"(?:{_OPENING}|[,;:] (?:so )?)(?:no|nope|skip(?:ping)?(?: it| that)?|dropped|reverted|reverting|undone|deleted"
    rf"|removed(?: again)?|moving on|not (?:that|it))[.!]?$|{_OPENING}rejected{_END}",
    rf"\b(?:that|it|this)(?:'s not| is not| isn't| wasn't| was not) (?:it|that){_END}"
    rf"|{_OPENING}(?:no, |(?:it's )?not (?:\S+ ){{0,6}}\S+$)",
    r"\b(?:is|are|was|were|'s)(?: not|n't) (?:the (?:cause|problem|culprit|issue|answer|way|fix|reason)|to blame"
    r"|an option|viable|feasible|acceptable|worth)\b",
    r"\bnot (?:viable|feasible|acceptable|good enough|worth (?:it|the|that)|the (?:right|cause|culprit))\b"
    r"|\b(?:unacceptable|overkill|no point|no good)\b",
    r"\b(?:did|does|wo|would|will|can)(?:n't| not|'t|not) (?:help|work|fly|be used|cut it|pay off)\b"
    r"|\bcan't (?:use|ship)\b|\bi (?:don't|no longer) want\b"
    r"|\bso (?:i|we) won't\b",
    r"\b(?:made|makes?|had|has) no (?:\w+ )?(?:difference|effect)\b|\bchanged nothing\b"
    r"|\bmade (?:it|things) (?:\w+ )?worse\b|^worse than before",
    r"\btoo (?:brittle|fragile|risky|invasive|blunt|hacky|costly|expensive|high a price)\b|\b(?:i|we) don't like\b"
    r"|\bhas to go\b",
    r"(?:^|\b(?:i|i've|i'm|so|and|me) )(?:revert(?:ed|ing)?|restored"
    r"|(?:put(?:ting)?|roll(?:ed|ing)?) (?:\S+ ){0,4}back|took (?:\S+ ){1,3}out)\b",
    rf"\b(?:is|are) (?:cleared|out){_END}|\bcomes? back out\b|\b(?:has|have|had) nothing to do with\b"
    rf"|\bwas a coincidence\b|\bdoes(?:n't| not) (?:fit(?! in)|explain)\b",
    r"\b(?:i|we)(?:'m| am|'re| are) not going to\b|\b(?:i|we) no longer think\b|\b"
    r"(?:over budget|out of the question|a deal-?breaker|disqualifi(?:es|ed))\b",
)
"""A verdict only on an idea that was just put forward. Of anything else, it is a finding."""
AGAINST = _cue(r"n't\b|\b(?:not?|never|none|cannot|too|out|off|wrong|worse|stop|enough)\b")
"""Nearly every verdict against an idea has one of these."""
BEARS_OUT = _cue(
    r"(?<!not )(?<!n't )(?<!to )\bconfirm(?:s|ed)?\b|^yes\b|\b(?:that(?:'s| is| was) it|there it is"
    r"|(?:fixed|fixes|solved) it)\b",
    r"\b(?:errors?|failures?|bug|problem|crash(?:es)?|it) (?:stopped|went away|disappeared|(?:is|are) gone)[.!]?$",
)
"""An idea that one of these follows was right, whatever else does not work."""
DENIED = _cue(
    r"(?:n't|\bnot|\bnever|\bcannot|\bnothing|\bif|\bunless|\bwhether|\bbefore|\bwithout|\bwould|\bcould|\bmight"
    r"|\bmay) (?:\w+ ){0,2}$"
)
TO_RULE_OUT = _cue(r"\b(?:to|let me|let's|should|must|i'll|will|try|start by) (?:\w+ )?rul(?:e|ing)\b")
PROPOSES = _cue(
    r"\b(?:maybe|perhaps|might be|could (?:it )?be|may be|what (?:if|about)|how about|tempt(?:ing|ed)"
    r"|worth a (?:try|shot)|the obvious|(?:usual|natural|prime|likely) suspects?|inclined to)\b",
    r"\b(?:textbook|standard|usual|classic|easy|cheap|quick|lazy|naive|one-line) (?:answer|advice|recipe|fix|way|route"
    r"|one|win)\b|\b(?:easiest|simplest|quickest)\b",
    r"\b(?:looks|looked|smells|smelled) (?:\w+ ){0,2}like\b|\b(?:made me think|comes? to mind|as a stopgap"
    r"|as an experiment|for a (?:moment|minute|while))\b",
    r"\b(?:i|we)(?:'d| had| have|'ve| was| did| first| briefly| also| initially| been| originally)* "
    r"(?:suspect(?:ed)?|wonder(?:ed|ing)?|assum(?:ed|ing)"
    r"|consider(?:ed)?|thought|tried|could|liked|began|started|about to|bet|put money|took it for|prototyped|sketched"
    r"|looked (?:at|into) \w+ing)\b",
    r"\b(?:my|first|one|another|a second|next|initial|obvious|other) (?:\w+ )?(?:guess|hunch|theory|thought|instinct"
    r"|bet|idea|suspect|suspicion"
    r"|hypothesis|option|approach|way|possibility|candidate|attempt|alternative)\b",
    rf"{_OPENING}(?:could|tried|try(?:ing)?|considered|had assumed|suspect|began|alternatively|then there's|let me try"
    rf"|let's try)\b",
    r"\bwould (?:\w+ly )?(?:fix|solve|make|avoid|work|sidestep|end|remove|be|do|give|let|stop)\b"
    r"|\bseem(?:s|ed) (?:like|worth|possible)\b|^(?!\W*(?:so |but |and )?(?:why|what|how|where|which|when|who)\b).*\?$",
    r"\b(?:vermutung|vielleicht|peut-être|quizás?|talvez|forse)\b|想到|考虑过|假设|也许|怀疑|试了|かもしれ",
)
GIVES_REASON = _cue(
    r"\b(?:because|since|but|except|as|so|which|though|given)\b.{12}|.{25}[,;] (?:so|and)\b|[:(].{12}|所以|因为|[，、]"
)
AFTER_ALL = _cue(r"\bafter all\b|\b(?:back to|revisit\w*|reinstat\w+|reconsider\w*)\b")
TAKES_BACK = _cue(
    r"\b(?:scrap|forget|disregard|withdr[ae]w|retract|supersed|obsolete|out of date|outdated|never mind"
    r"|on second thought)",
    r"\b(?:was|were|is) (?:\w+ )?(?:wrong|mistaken|incorrect|a mistake)\b"
    r"|\bi (?:noted|said|quoted|had assumed|(?:wrote|gave) (?:down|earlier|above|before))\b",
    r"\b(?:my (?:earlier|previous|original|first)|(?:the|that) earlier) \w+|\bchang(?:e|ed|ing) (?:of|my) "
    r"(?:plan|mind)\b|\b(?:take|walk)(?:ing)? (?:\w+ )?back\b",
    r"\b(?:been|was|were|is now) (?:lifted|relaxed|waived|raised|dropped|moved)\b"
    r"|\b(?:restriction|limit|rule|requirement) is gone\b",
    r"\b(?:no longer|does(?: not|n't)|did(?: not|n't)) (?:appl(?:y|ies)|holds?|stands?|needed|required)\b|\banymore\b",
    r"\b(?:drop|dropping|strike|lift) (?:that|this|my) (?:restriction|rule|limit|constraint|requirement|assumption"
    r"|deadline)\b",
)

STARTS_OVER = _cue(
    r"\b(?:let me|i'll|i need to|i should) (?:revert|reset|reconsider|start (?:over|again|fresh)"
    r"|look for (?:a )?better)\b",
    r"\bi (?:think i |have |had )?(?:misunderstood|misread|was misreading)\b",
)
"""What was planned or drafted before this may no longer be the plan."""
SURPRISE = _cue(r"\bturn(?:s|ed) out\b(?!.* than )|\bafter all\b")
"""Takes back a passing claim, but not one that the agent called a rule or a conclusion."""

RULE = _cue(
    r"(?<!\bi )(?<!there )\bmust(?:n't)?\b(?! (?:be (?:\w+ing|some|the|a|an|why|where|in the)|have (?:\w+ed|been))\b)"
    r"|\bshall not\b|\bno (?:more|later|longer|less|fewer) than\b",
    r"(?:not|n't|never) (?:allowed|permitted|exceed)\b|\bmay (?:not|never)\b(?! be\b| have\b)|\bby law\b"
    r"|\b(?:is|are) (?:forbidden|off[ -]limits|non-negotiable|mandatory)\b",
    r"\bhard (?:limit|cap|requirement|constraint)\b|\bcapped at\b|\b(?:constraint|requirement|deadline|budget|rule)s? "
    r"(?:is|are)\b|\b(?:forbids|insists)\b",
    r"\b(?:has|have|needs?) to (?:stay|remain|keep|be kept|fit)\b|\bwe (?:cannot|can't) "
    r"(?:change|touch|add|afford|break|take|upgrade|modify)\b",
    r"\b(?:darf|dürfen) (?:\w+ ){0,4}(?:nicht|kein\w*)\b|\bne (?:doit|doivent) pas\b|\bno (?:se )?(?:debe|puede)n?\b"
    r"|必须|不得|不允许|禁止|なければなら|てはいけ",
)
MAY_BE_A_RULE = _cue(
    r"\b(?:can't|cannot|won't|(?<!there )ha(?:s|ve) to|needs?|wants?|only|no|never|at (?:most|least)|limit\w*"
    r"|requir\w+|allow\w*|within|under|until|by"
    r"|stays?|keeps?|kept|promis\w+|policy|contract\w*|frozen|budget|deadline|should)\b"
)
"""A rule if the classifier thinks so too."""
UNKNOWN = _cue(
    r"\b(?:(?:is|remains?|it's|still) (?:\w+ )?(?:unclear|unknown|unresolved|unverified|untested|an open question)"
    r"|open question|still open)\b",
    r"\b(?:i|we) (?:still )?(?:don't|do not|can't) (?:yet )?(?:know|answer|tell|say)\b"
    r"|\b(?:i|we) (?:have not|haven't) (?:yet|checked|tested|verified|measured)\b",
)

INTENDS = _cue(
    rf"{_OPENING}(?:going to|will|next,? i|first,? i|i'd (?:better|like)|i can (?:now )?(?:\w+ )?(?:try|start|check)"
    rf"|start(?:ing)? (?:with|by))\b",
    r"[,;] (?:so |and |then )?(?:i need to|i should|let me|i'll)\b[^,;]*:$|\b(?:plan|strategy|approach|steps?|i'll \w+"
    r"|to (?:do|make|implement))(?: is)?:$",
)
LOOKS_AROUND = _cue(
    r"\b(?:let me|let's|i'll|i will|i should|need to|going to|want to|time to)(?: now| also| first| just| \w+ly)* "
    r"(?:look|check|see|read|think|start|begin"
    r"|examine|inspect|analy[sz]e|understand|verify|confirm|find|search|grep|list|review|explore|investigate|identify"
    r"|dig|trace|run|rerun|test|try"
    r"|reproduce|measure|profile|compare|consider|work out|figure|proceed|continue|finish|commit|focus|summari[sz]e"
    r"|implement (?:th|it))",
    r"\blet me (?!(?:now |also )?(?:add|change|replace|move|remove|switch|use|set|wrap|rewrite|make|fix|put|drop|raise"
    r"|lower))",
)
EXPLAINS = _cue(
    r"\b(?:because|which (?:is why|means|explains)|that(?:'s| is) why|(?:this|that) (?:means|explains)|in other words"
    r"|turns? out|found (?:it|that)|due to"
    r"|the reason|therefore|hence|there it is)\b|^(?:so|=>|->)(?!\w)|[,;] so (?!i\b|let|we\b)|所以|因为|也就是说"
    r"|\b(?:weil|deshalb|parce que|donc|porque|perché)\b"
)
MUSES = _cue(r"\b(?:i|me|we (?:need|can|want)|should|could|would|might|can be|will)\b")
"""A sentence about the agent or about what may be explains nothing that was found."""
RESULT = _cue(
    r"\b(?:confirm(?:s|ed)|verified|measured|reproduced|(?:tests?|suite|runs?|both|all|now) (?:now |all |still )?"
    r"(?:pass(?:es|ed)?|fail(?:s|ed)?|green))\b",
    r"\b(?:went|dropped|fell|rose|down|up|improved) (?:from|to|by) \W?\d|\d ?\w{0,3} (?:->|→) \W?\d"
    r"|\b\d[\d.]*x (?:faster|slower|speed-?up)|\b(?:benchmark|profile|log|trace)s? shows?\b",
)
CHANGED = _cue(
    rf"(?:{_OPENING}|{_WE} )(?:successfully )?(?:added|changed|replaced|moved|removed|rewrote|rewritten|switched"
    rf"|raised|lowered|wrapped|fixed|updated|implemented"
    r"|regenerated|reordered|patched|converted|pinned|enabled|disabled|introduced"
    r"|made (?:the|these|a) (?:\w+ )?changes?|deleted|split|bumped|stopped"
    r"|optimi[sz]ed|now using)\b(?!:)",
    r"\b\w+ (?:now|will now) (?!(?:i|that|we|the|to|in|at|on|ready)\b|let)\w+|\b(?:fixes|solves|fixed|solved) "
    r"(?:it|this|that|the)\b",
)
