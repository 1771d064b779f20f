"""The words that make a mention history, by language. Each entry is a regular expression in lower case.

removed   says that the token is gone, from either side: "deleted X", "X was deleted"
moved     the same, but the token after `to` is the new name, and so is current
before    stands directly before a token that is not offered as current: "formerly X", "instead of X"
to        introduces the new name or place
filler    may stand between a cue and its token
record    names a section or page that records the past
open      a status that is not final
"""

from __future__ import annotations

CUES: dict[str, dict[str, str]] = {
    "en": {
        "removed": r"removed|deleted|dropped|retired|eliminated|gone|purged|killed|ripped out|no longer exists?"
        r"|(?:does|do|did) ?n[o']t exist|never existed|reverted|obsolete|discontinued|decommissioned|abolished",
        "moved": r"renamed|moved|replaced|superseded|migrated|merged into|folded|relocated|split|inlined|became",
        "before": r"formerly|previously|originally|former|old|legacy|was|were|used to(?: \w+){1,2}|instead of"
        r"|rather than|no longer(?: \w+)?|no more|there is no|replaces|replacing|supersedes|ex",
        "to": r"to|into|by|with|as",
        "filler": r"the|a|an|all|both|and|or|its|their|is|are|was|were|has|have|had|been|now|since|also|already"
        r"|entirely|completely|fully|later|then|got|from|unused|dead|files?|functions?|class|module|directory|folder",
        "record": r"history|historical|change ?log|archived?|superseded|removed|deleted|deprecated|obsolete"
        r"|post-?mortem|retrospective|session (?:log|notes|summary)|work ?log|journal|diary",
        "open": r"in[ -]progress|pending|wip|todo|not yet \w+|unmerged|awaiting|waiting (?:for|on)|blocked (?:on|by)"
        r"|still open|under review|in review|underway|uncommitted",
    },
    "de": {
        "removed": r"entfernt|gelöscht|entfallen|abgeschafft|existiert nicht mehr|gibt es nicht mehr",
        "moved": r"umbenannt|verschoben|ersetzt|abgelöst",
        "before": r"früher|ehemals|vorher|zuvor|alten?|statt|anstelle von|war",
        "to": r"nach|zu|in|durch",
        "filler": r"der|die|das|und|wurden?|ist|sind|inzwischen|bereits|datei|funktion",
        "record": r"verlauf|historie|änderungsprotokoll|archiv|veraltet",
        "open": r"in arbeit|ausstehend|noch offen",
    },
    "fr": {
        "removed": r"supprimée?s?|retirée?s?|n'existe plus|a disparu",
        "moved": r"renommée?s?|déplacée?s?|remplacée?s?",
        "before": r"anciennement|auparavant|ancien(?:ne)?|au lieu de|était|remplace",
        "to": r"vers|en|par|dans",
        "filler": r"le|la|les|et|a|ont|été|est|sont|fichier|fonction",
        "record": r"historique|obsolète",
        "open": r"en cours|en attente",
    },
    "es": {
        "removed": r"eliminad[oa]s?|borrad[oa]s?|eliminó|eliminaron|ya no existen?",
        "moved": r"renombrad[oa]s?|movid[oa]s?|reemplazad[oa]s?|sustituid[oa]s?|renombró|movió",
        "before": r"antes|anteriormente|antigu[oa]|en lugar de|en vez de|era|reemplaza a",
        "to": r"a|por",
        "filler": r"el|los|las|y|se|fue|fueron|ha|sido|archivo|función",
        "record": r"historial|registro de cambios|obsoleto",
        "open": r"en curso|en progreso|pendientes?",
    },
    "pt": {
        "removed": r"removid[oa]s?|excluíd[oa]s?|apagad[oa]s?|deletad[oa]s?|não existe mais|remoção d[eoa]s?",
        "moved": r"renomead[oa]s?|substituíd[oa]s?|migrad[oa]s?",
        "before": r"antigamente|antig[oa]|em vez de|ao invés de|substitui",
        "to": r"para|pel[oa]",
        "filler": r"o|os|e|foi|foram|arquivo|função",
        "record": r"histórico",
        "open": r"em andamento|pendentes?",
    },
    "ru": {
        "removed": r"удал[её]н[аоы]?|удалили?|убран[аоы]?|убрали?|выпилен[аоы]?|больше не существует|больше нет",
        "moved": r"переименован[аоы]?|перенес[её]н[аоы]?|перемещ[её]н[аоы]?|замен[её]н[аоы]?",
        "before": r"раньше|ранее|бывш\w+|стар(?:ый|ая|ое|ые)|вместо|был[аои]?",
        "to": r"в|на",
        "filler": r"и|был[аои]?|уже|файл|функция",
        "record": r"история|архив|устарело|журнал",
        "open": r"в работе|в процессе|ожидает",
    },
    "zh": {
        "removed": r"删除|刪除|移除|删掉|已删|废弃|退役|下线|不再存在|不存在|去掉",
        "moved": r"重命名|改名|更名|迁移|移动|替换|取代|合并",
        "before": r"原来的?|原先|以前|之前的?|旧的?|舊|原|曾经?",
        "to": r"为|為|到|至|成",
        "filler": r"已经?|被|了|的|和|与|均|都|也|文件|函数",
        "record": r"历史|歷史|变更记录|更新日志|归档",
        "open": r"进行中|待办|待定|未完成",
    },
    "ja": {
        "removed": r"削除|廃止|撤去|存在しない",
        "moved": r"リネーム|改名|移動|置き換え|置換|移行",
        "before": r"以前は|かつて|旧",
        "to": r"に|へ",
        "filler": r"は|を|が|も|と|既に|すでに|ファイル|関数",
        "record": r"履歴|経緯|アーカイブ",
        "open": r"進行中|作業中|対応中|保留|未対応",
    },
    "ko": {
        "removed": r"삭제|제거|폐기|없어짐",
        "moved": r"이름 변경|이동|대체|교체",
        "before": r"이전의?|예전|기존의?",
        "to": r"으로|로",
        "filler": r"은|는|을|를|이|가|와|과|이미|파일|함수",
        "record": r"이력|히스토리|변경 내역",
        "open": r"진행 ?중|대기 ?중|보류",
    },
}
