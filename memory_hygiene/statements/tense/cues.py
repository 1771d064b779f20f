"""The words that the reader knows, by language and role. A final `*` stands for up to three more letters.

removed   says that the token is gone, from either side: "deleted X", "X was renamed"
moved     the same for a place: a moved path is gone, a moved function is not
remove    an order to take the token away: "delete X"
before    stands directly before a token that is not offered as current: "formerly X", "instead of X"
was       the past tense
earlier   hints that the sentence is about the past, without governing one token
example   introduces an illustration
maybe     stands after a token that need not exist: "X (if present)"
local     hints that a file is made by a run, and need not be in the repository
fault     labels the account of a bug, which tells of the code before its fix
made      brings something about: "X was added" leaves X current, and "added Y" ends the reach of "removed X"
aux       may stand between a token and its verb
filler    may stand between a verb and its token
and       joins the tokens of a list
place     a preposition: its object is where something happened, not what it happened to
from      the preposition before an old name
stop      begins another clause
not       makes a verb after it unreal
record    names a section that records the past
event     makes a dated heading the record of an occasion, not a topic as of that date
work      in a page's name, hints that it is about one piece of work
outcome   in a heading, hints that the section tells how a piece of work went
naming    heads a section whose file names only show a convention
reference in a heading, hints that the section tells how things are
updated   makes a date after it the day of a revision, not of an event
open      a status that is not final
"""

from __future__ import annotations

UNSPACED = ("zh", "ja", "ko")  # their cues are found inside runs of letters

CUES: dict[str, dict[str, str]] = {
    "en": {
        "removed": "removed, deleted, dropped, retired, eliminated, gone, purged, killed, ripped out, reverted,"
        "obsolete, no longer exist, no longer exists, no longer used, no longer needed, no longer present,"
        "does not exist, doesn't exist, do not exist, don't exist, never existed, discontinued, decommissioned,"
        "abolished, abandoned, scrapped, renamed, replaced, superseded, folded, collapsed, inlined, became,"
        "merged into, absorbed, consolidated, removal of, deletion of, got rid of, went away, archived",
        "moved": "moved, migrated, relocated, split, promoted, reorganised, reorganized, restructured, converted",
        "remove": "remove, removes, removing, delete, deleting, drop, rename, renames, renaming, replace, replaces,"
        "replacing, supersedes, retire, migrate, moves",
        "before": "formerly, previously, originally, former, previous, old, defunct, dead, stale, instead of,"
        "rather than, no longer, no more, absence of, reintroduce, bring back, not, no, never use, don't use,"
        "do not use, used to, used to be, used to live in, lived in, was, were, was in, was at, was called, was named,"
        "née, do not add, don't add, never add, do not reference, do not import,"
        "previously in, previously at, formerly in, formerly at,"
        "relocation of, rename of, non-existent, nonexistent",
        "was": "was, were, had, did, didn't, wasn't, weren't, used to, broke, threw, took, held, ran, wrote, gave,"
        "lost, kept, sent, went, came, hid, drove, fell",
        "earlier": "deletion, removal, original, earlier, deprecated, until, ago, historical, historically,"
        "anymore, prior, outdated",
        "local": "generated, artifacts, output file, output files, gitignored, git-ignored, untracked, encrypted",
        "example": "e.g, for example, for instance, such as, example, examples, first seen, last seen, seen in,"
        "observed in, found in, caught in, end with, ends with, suffix, prefix,"
        "seen, observed, caught, occurrences, occurred, instances, sighting, sightings, incident, precedent",
        "maybe": "if present, if it exists, if exists, if any",
        "fault": "root cause, symptom, symptoms, problem, bug, issue",
        "made": "added, created, introduced, implemented, written, built, updated, modified, fixed, changed,"
        "extracted, refactored, extended, enhanced, rewritten, rewrote, designed, chosen, wired, verified, merged,"
        "files created, files added, made, shipped, checked, reviewed, tested, grepped",
        "aux": "is, are, was, were, has, have, had, been, being, got, now, since, also, already, all, both, then,"
        "later, entirely, completely, fully, finally, itself, long, eventually, recently, deliberately, intentionally",
        "filler": "the, a, an, its, their, our, all, both, entire, whole, unused, dead, old, legacy, redundant,"
        "duplicate",
        "and": "and, or, plus",
        "place": "in, into, to, by, with, at, on, of, for, from, via, under, inside, within, through, as, near,across",
        "from": "from",
        "stop": "but, so, because, which, that, when, while, where, if, unless, after, before, use, uses, using, see,"
        "new, keep, keeps, call, calls, add, adds, now, only, still, it, they, we",
        "not": "not, never, don't, cannot, can't, no, be, if, when, once, unless, until, without, gets, get, isn't,"
        "aren't",
        "record": "changelog, change log, change history, fix history, version history, revision history,"
        "review history, review log, session log, session notes, session summary, session history, work log, worklog,"
        "diary, historical, postmortem, post-mortem, retrospective, files reviewed, recently completed, resolved,"
        "for record, for the record, superseded, obsolete, archived, removed, deleted, retired",
        "event": "change, changes, completed, complete, done, finished, session, sprint, round, wave, review, audit,"
        "scan, fix, fixes, fixed, progress, recent, recently, log, incident, cleanup, removal, migration, release, pr,"
        "work, accomplishments, achievements, findings, run, refactor, refactoring, investigation, snapshot, baseline,"
        "analysis, redesign, final, previous, summary, added, results, report, validated, audited,"
        "recent changes, changes made, files added, fixes applied, this session, updates, hotfix, bugfix, upgrade",
        "work": "audit, fix, fixes, plan, refactor*, progress, changes, review, session, closed, completed, ticket*,"
        "wave, batch, sprint, release",
        "outcome": "problem, root cause, solution, result, results, files created, files added, new files, complete*,"
        "done, changes made, options considered, accomplishments, achievements, recent changes, fixes applied,"
        "shipped, this session, fix, fixes, fixed, session, findings, found",
        "naming": "naming",
        "reference": "architectur*, structure, key files, location*, command*, pattern*, current*, component*,"
        "reference*, layout, overview",
        "updated": "updated, update, as of, verified, since, revised, current, confirmed, checked, status",
        "open": "in progress, in-progress, pending, wip, todo, not yet, unmerged, awaiting, waiting for, waiting on,"
        "blocked on, blocked by, still open, under review, in review, underway, uncommitted, tbd, ongoing, in flight",
    },
    "de": {
        "removed": "entfernt*, gelöscht*, entfallen, abgeschafft, existiert nicht mehr, gibt es nicht mehr, umbenannt,"
        "ersetzt, abgelöst",
        "moved": "verschoben, umgezogen",
        "before": "früher*, ehemals, ehemalig*, vorher, zuvor, alte, alten, altes, statt, anstelle von, kein*",
        "was": "war, waren, hatte, hatten",
        "example": "z.b, beispiel, beispielsweise",
        "aux": "wurde, wurden, ist, sind, inzwischen, bereits, komplett",
        "filler": "der, die, das, den",
        "and": "und, oder",
        "place": "nach, zu, durch, aus, im, mit, von",
        "not": "nicht, nie",
        "record": "historie, änderungsprotokoll, veraltet, entfernt*, gelöscht*",
        "work": "fortschritt",
        "outcome": "erledigt, abgeschlossen, lösung",
        "naming": "namenskonvention*",
        "reference": "architektur, struktur, befehle",
        "updated": "stand, aktualisiert",
        "open": "in arbeit, ausstehend, noch offen",
    },
    "fr": {
        "removed": "supprimé*, supprimes, retiré*, n'existe plus, n'existent plus, disparu, renommé*, remplacé*,"
        "suppression de",
        "moved": "déplacé*, migré*",
        "remove": "supprimer, remplace",
        "before": "anciennement, auparavant, ancien*, l'ancien*, au lieu de",
        "was": "était, étaient, avait",
        "example": "exemple",
        "aux": "a été, ont été, est, sont, déjà",
        "filler": "le, la, les",
        "and": "et, ou",
        "place": "vers, en, par, dans, de, du",
        "not": "pas, jamais",
        "record": "historique, obsolète, supprimé*, supprimes",
        "work": "correctif*, refonte",
        "outcome": "terminé*, problème, résultat*",
        "naming": "nommage",
        "updated": "mis à jour, mise à jour",
        "open": "en cours, en attente",
    },
    "es": {
        "removed": "eliminad*, borrad*, eliminó, eliminaron, ya no existe, ya no existen, renombrad*, reemplazad*,"
        "sustituid*, renombró, reemplazó, retirad*",
        "moved": "movid*, movió, trasladad*",
        "remove": "eliminar, reemplaza, reemplaza a",
        "before": "antes, anteriormente, antigu*, en lugar de, en vez de",
        "was": "era, eran, estaba, tenía",
        "example": "ejemplo, p.ej",
        "aux": "se, fue, fueron, ha, han, sido, ya",
        "filler": "el, los, las",
        "and": "y",
        "place": "por, con, del, al, desde",
        "record": "historial, registro de cambios, obsoleto, eliminad*",
        "work": "progreso, corrección, auditoría",
        "outcome": "completad*, problema, solución, resultado*",
        "naming": "nomenclatura",
        "reference": "arquitectura, estructura, comandos",
        "updated": "actualizado, actualización",
        "open": "en curso, en progreso, pendiente*",
    },
    "pt": {
        "removed": "removid*, excluíd*, apagad*, deletad*, não existe mais, remoção de, remoção do, renomead*,"
        "substituíd*",
        "moved": "migrad*",
        "remove": "remover, substitui",
        "before": "antigamente, antigo, antiga, em vez de, ao invés de",
        "was": "estava, tinha",
        "example": "exemplo",
        "made": "corrigid*, criad*, adicionad*",
        "aux": "foi, foram, já",
        "filler": "o, os",
        "and": "e",
        "place": "para, pelo, pela, em, na, da",
        "not": "não",
        "record": "histórico, removid*",
        "work": "progresso, plano, correção, refatoração",
        "outcome": "concluíd*, solução",
        "reference": "arquitetura, estrutura",
        "updated": "atualizado, atualização",
        "open": "em andamento, pendente*",
    },
    "ru": {
        "removed": "удален*, удалён*, удалил*, убран*, убрал*, выпилен*, больше не существует, больше нет,"
        "переименован*, заменен*, заменён*",
        "moved": "перенесен*, перенесён*, перемещен*, перемещён*",
        "remove": "удалить, заменяет",
        "before": "раньше, ранее, бывш*, старый, старая, старое, старые, старого, вместо",
        "was": "был, была, было, были",
        "example": "например",
        "aux": "был, была, было, были, уже, полностью",
        "and": "и, или",
        "place": "в, на, из, с",
        "not": "не",
        "record": "история изменений, архив, устарело, удалено, удалённые, удаленные",
        "work": "план, прогресс, рефакторинг, аудит",
        "outcome": "выполнено, завершено, проблема, результат*",
        "naming": "именовани*",
        "reference": "архитектура, структура, команды",
        "updated": "обновлено",
        "open": "в работе, в процессе, ожидает",
    },
    "uk": {
        "removed": "видален*, видалив, видалили, прибран*, більше не існує, більше немає, перейменован*, замінен*",
        "moved": "переміщен*",
        "remove": "видалити",
        "before": "раніше, колишн*, старий, стара, старі, замість",
        "was": "був, була, було, були",
        "example": "наприклад",
        "aux": "був, була, було, були, вже, повністю",
        "and": "і, та, або",
        "place": "у, з, до",
        "record": "історія, застаріло, видалено",
        "updated": "оновлено",
    },
    "it": {
        "removed": "rimosso, rimossa, rimossi, rimosse, eliminat*, cancellat*, non esiste più, rinominat*, sostituit*",
        "moved": "spostat*",
        "remove": "rimuovere, sostituisce",
        "before": "vecchio, vecchia, invece di, al posto di",
        "example": "esempio",
        "aux": "è, sono, è stato, è stata, sono stati, già",
        "place": "nel, nella, dal, dalla",
        "record": "storico, cronologia, rimossi",
        "updated": "aggiornato",
    },
    "pl": {
        "removed": "usunięt*, już nie istnieje, nie istnieje, zastąpion*",
        "moved": "przeniesion*",
        "before": "wcześniej, dawniej, zamiast",
        "was": "był, była, było, były",
        "aux": "został, została, zostało, zostały, już",
        "place": "w, z, przez",
        "record": "historia, usunięte",
    },
    "nl": {
        "removed": "verwijderd, bestaat niet meer, hernoemd, vervangen",
        "moved": "verplaatst",
        "before": "voorheen, vroeger, oude, in plaats van",
        "aux": "werd, werden, zijn",
        "place": "naar, uit",
        "record": "geschiedenis, verouderd, verwijderd",
    },
    "zh": {
        "removed": "已删除, 已移除, 已废弃, 删除, 刪除, 移除, 删掉, 已删, 废弃, 廢棄, 退役, 下线,"
        "不再存在, 不存在, 去掉, 重命名, 改名, 更名,"
        "替换, 取代",
        "moved": "迁移, 遷移, 移动, 移到, 移至",
        "before": "原来, 原先, 以前, 之前, 旧, 舊, 曾经, 不再, 而非, 重新引入, 不要使用, 不要用",
        "earlier": "当时, 历史",
        "example": "例如, 比如",
        "fault": "原因, 根因, 症状",
        "made": "新增, 添加",
        "aux": "已经, 已, 被, 均, 都, 全部",
        "filler": "了, 的",
        "and": "和, 与, 及, 、",
        "place": "为, 為, 到, 至, 从, 在, 中",
        "not": "不要, 不能, 不可, 勿",
        "record": "变更记录, 更新日志, 历史记录, 归档, 已删除, 已移除, 已废弃",
        "event": "记录, 完成, 修复, 审查",
        "work": "进度, 计划, 方案, 重构, 修复, 审查",
        "outcome": "完成, 问题, 结果",
        "reference": "架构, 结构, 命令, 当前",
        "naming": "命名",
        "updated": "更新, 截至",
        "open": "进行中, 待办, 待定, 未完成",
    },
    "ja": {
        "removed": "廃止された, 削除された, 削除済み, なし, 削除, 廃止, 撤去, 存在しない, リネーム, 置き換え, 置換",
        "moved": "移動, 移行",
        "before": "以前は, かつて",
        "was": "だった, でした",
        "example": "例えば",
        "made": "追加",
        "aux": "は, を, が, も, 既に, すでに",
        "and": "と",
        "place": "に, へ, から, で",
        "record": "履歴, 経緯, 廃止された, 削除された, 削除済み",
        "event": "記録, 作業, 完了, 修正, レビュー",
        "work": "進捗, 計画, 修正, レビュー",
        "outcome": "完了, 問題, 結果",
        "reference": "構成, 構造, コマンド, 現在",
        "naming": "命名",
        "open": "進行中, 作業中, 対応中, 保留, 未対応",
    },
    "ko": {
        "removed": "삭제된, 제거된, 삭제, 제거, 폐기, 없어짐, 없음, 존재하지 않, 이름 변경, 대체, 교체",
        "before": "이전, 예전",
        "earlier": "기존",
        "example": "예시, 예를 들어",
        "made": "추가",
        "aux": "은, 는, 을, 를, 이미, 더 이상",
        "and": "와, 과, 및",
        "place": "으로, 로, 에서",
        "record": "이력, 히스토리, 변경 내역, 변경 사항, 삭제된, 제거된",
        "event": "기록, 작업, 완료, 수정, 리뷰",
        "work": "계획, 리팩토링, 수정, 리뷰",
        "outcome": "완료, 문제, 결과",
        "reference": "구조, 아키텍처, 명령어, 현재",
        "naming": "네이밍, 명명",
        "updated": "업데이트, 기준",
        "open": "진행 중, 진행중, 대기 중, 보류",
    },
}
