BEGIN TRANSACTION;
CREATE TABLE epoch (value TEXT);
INSERT INTO "epoch" VALUES('6971236469D9DADC');
CREATE TABLE forgotten (id TEXT PRIMARY KEY);
CREATE TABLE messages (
    place INTEGER PRIMARY KEY, serial INTEGER UNIQUE, id TEXT, role TEXT, time TEXT, kind TEXT,
    tool TEXT, target TEXT, call TEXT, error INTEGER, reply TEXT, skill TEXT, thread TEXT,
    grown INTEGER, text);
INSERT INTO "messages" VALUES(4398046511360,1,'msg_01a2bf83-289f-7f62-80f7-b656204c66e6','user','2026-12-29T01:56:13.599Z','text','','','',0,'','','',0,'Start the app');
INSERT INTO "messages" VALUES(4398046511361,2,'ctc_01a2bf83-28dd-7cb2-9932-ff92214b8fd1','tool','2026-12-29T01:56:13.661Z','call','exec','','call_1',0,'ctc_01a2bf83-28dd-7cb2-9932-ff92214b8fd1','','',0,'text(await tools.exec_command({cmd: "pythonx app.py"}))');
INSERT INTO "messages" VALUES(4398046511362,3,'ctco_01a2bf83-29c9-78a3-875c-9e022d51805d','tool','2026-12-29T01:56:13.897Z','result','','','call_1',0,'','','',0,'Script completed
Wall time 0.2 seconds
Output:

{"chunk_id":"ef1f4c","wall_time_seconds":0.000008736,"exit_code":127,"original_token_count":12,"output":"/bin/bash: line 1: pythonx: command not found\n"}');
INSERT INTO "messages" VALUES(4398046511363,4,'ctc_01a2bf83-2a0b-71e2-b4d2-6b86a419f91b','tool','2026-12-29T01:56:13.963Z','call','exec','','call_2',0,'ctc_01a2bf83-2a0b-71e2-b4d2-6b86a419f91b','','',0,'text(await tools.exec_command({cmd: "python3 app.py"}))');
INSERT INTO "messages" VALUES(4398046511364,5,'ctco_01a2bf83-2a71-7720-80a7-c8a5d98dbe87','tool','2026-12-29T01:56:14.065Z','result','','','call_2',0,'','','',0,'Script completed
Wall time 0.1 seconds
Output:

{"chunk_id":"9b7a15","wall_time_seconds":0.000007483,"exit_code":0,"original_token_count":3,"output":"all aboard\n"}');
INSERT INTO "messages" VALUES(4398046511616,6,'msg_3','assistant','2026-12-29T01:56:14.114Z','text','','','',0,'','','',0,'It runs.');
INSERT INTO "messages" VALUES(4398046511872,7,'msg_01a2bf83-2f30-7333-9813-b1a66d509c09','user','2026-12-29T01:56:15.280Z','text','','','',0,'','','',0,'Thank you');
INSERT INTO "messages" VALUES(4398046512128,8,'msg_4','assistant','2026-12-29T01:56:15.344Z','text','','','',0,'','','',0,'Done.');
INSERT INTO "messages" VALUES(8796093022464,9,'msg_01a2bf94-80cb-7c71-88d5-cdc785f34dcf','user','2026-12-29T02:15:10.283Z','text','','','',0,'','','',0,'Which pier do the ferries leave from after the Tollvik storm?');
INSERT INTO "messages" VALUES(8796093022465,10,'ctc_01a2bf94-80ea-7de3-8108-c6a692073c45','tool','2026-12-29T02:15:10.314Z','call','exec','','call_1',0,'ctc_01a2bf94-80ea-7de3-8108-c6a692073c45','','',0,'text(await tools.exec_command({cmd: "echo gangway"}))');
INSERT INTO "messages" VALUES(8796093022466,11,'ctco_01a2bf94-8126-7f41-aac2-db19b8f20545','tool','2026-12-29T02:15:10.374Z','result','','','call_1',0,'','','',0,'Script completed
Wall time 0.1 seconds
Output:

[left out]');
INSERT INTO "messages" VALUES(8796093022467,12,'fc_01a2bf94-8151-7600-a4f4-fd78ddbd59e0','tool','2026-12-29T02:15:10.417Z','call','spawn_agent','','call_2',0,'fc_01a2bf94-8151-7600-a4f4-fd78ddbd59e0','','',0,'scout
all
Look');
INSERT INTO "messages" VALUES(8796093022468,13,'fco_01a2bf94-81ad-7733-873a-6718fa3e6d8a','tool','2026-12-29T02:15:10.509Z','result','','','call_2',0,'','','',0,'{"task_name":"/root/scout"}');
INSERT INTO "messages" VALUES(8796093022469,14,'fc_01a2bf94-81f8-71d1-836a-d64faa389ef3','tool','2026-12-29T02:15:10.584Z','call','wait_agent','','call_3',0,'fc_01a2bf94-81f8-71d1-836a-d64faa389ef3','','',0,'');
INSERT INTO "messages" VALUES(8796093022470,15,'fco_01a2bf94-832d-7ae2-916c-c29a5aa56cde','tool','2026-12-29T02:15:10.893Z','result','','','call_3',0,'','','',0,'{"message":"Wait completed.","timed_out":false}');
INSERT INTO "messages" VALUES(8796093022720,16,'msg_5','assistant','2026-12-29T02:15:10.952Z','text','','','',0,'','','',0,'Done.');
INSERT INTO "messages" VALUES(13195213275137,17,'ctc_01a2bf94-80ea-7de3-8108-c6a692073c45','tool','2026-12-29T02:15:10.471Z','call','exec','','call_1',0,'ctc_01a2bf94-80ea-7de3-8108-c6a692073c45','','01a2bf94-815e-75e1-80b7-c66ba50a1cc5',0,'text(await tools.exec_command({cmd: "echo gangway"}))');
INSERT INTO "messages" VALUES(13195213275138,18,'ctco_01a2bf94-8126-7f41-aac2-db19b8f20545','tool','2026-12-29T02:15:10.471Z','result','','','call_1',0,'','','01a2bf94-815e-75e1-80b7-c66ba50a1cc5',0,'Script completed
Wall time 0.1 seconds
Output:

[left out]');
INSERT INTO "messages" VALUES(13195213275139,19,'fc_01a2bf94-8151-7600-a4f4-fd78ddbd59e0','tool','2026-12-29T02:15:10.471Z','call','spawn_agent','','call_2',0,'fc_01a2bf94-8151-7600-a4f4-fd78ddbd59e0','','01a2bf94-815e-75e1-80b7-c66ba50a1cc5',0,'scout
all
Look');
INSERT INTO "messages" VALUES(13195213275392,20,'msg_4','assistant','2026-12-29T02:15:10.733Z','text','','','',0,'','','01a2bf94-815e-75e1-80b7-c66ba50a1cc5',0,'Calm seas.');
INSERT INTO "messages" VALUES(17592186044672,21,'msg_01a2bf97-934d-7750-9853-d58fc6b8cbe7','user','2026-12-29T02:18:31.629Z','text','','','',0,'','','',0,'Hello');
INSERT INTO "messages" VALUES(17592186044928,22,'msg_1','assistant','2026-12-29T02:18:31.812Z','text','','','',0,'','','',0,'Ahoy.');
INSERT INTO "messages" VALUES(17592186045184,23,'msg_01a2bf97-97e5-7f60-bcfd-66cb2b6277d4','user','2026-12-29T02:18:32.805Z','text','','','',0,'','','',0,'Which pier do the ferries leave from after the Tollvik storm?');
INSERT INTO "messages" VALUES(17592186045440,24,'msg_3','assistant','2026-12-29T02:18:32.957Z','text','','','',0,'','','',0,'Aye.');
INSERT INTO "messages" VALUES(17592186045696,25,'msg_01a2bf97-9e92-7aa1-8fe2-8879d4cd64a6','user','2026-12-29T02:18:34.514Z','text','','','',0,'','','',0,'Which pier do the ferries leave from after the Tollvik storm?');
INSERT INTO "messages" VALUES(17592186045952,26,'msg_4','assistant','2026-12-29T02:18:34.617Z','text','','','',0,'','','',0,'Again.');
INSERT INTO "messages" VALUES(21990232555776,27,'msg_01a2bffd-4c8e-7180-8881-ba6858a4b6a6','user','2026-12-29T04:09:38.209Z','text','','','',0,'','','',0,'<codex_internal_context source="user_goal">
User set the goal: "Leave after the Tollvik storm"
User set goal status: "active".
</codex_internal_context>');
INSERT INTO "messages" VALUES(21990232555777,28,'fco_01a2bffd-4e17-7443-8293-165dc4003eeb','tool','2026-12-29T04:09:38.585Z','result','','','',0,'','','',0,'Leave after the Tollvik storm');
INSERT INTO "messages" VALUES(21990232556032,29,'msg_01a2bffd-4e1e-7520-8565-567f6e2f16ec','user','2026-12-29T04:09:38.590Z','text','','','',0,'','','',0,'<codex_internal_context source="goal">[left out]');
INSERT INTO "messages" VALUES(21990232556288,30,'msg_1','assistant','2026-12-29T04:09:38.666Z','text','','','',0,'','','',0,'Working on it.');
INSERT INTO "messages" VALUES(21990232556544,31,'msg_01a2bffd-4f61-7cf2-afd7-9b780f842fc5','user','2026-12-29T04:09:38.914Z','text','','','',0,'','','',0,'<codex_internal_context source="goal">[left out]');
INSERT INTO "messages" VALUES(21990232556800,32,'msg_2','assistant','2026-12-29T04:09:38.979Z','text','','','',0,'','','',0,'Working on it.');
INSERT INTO "messages" VALUES(21990232557056,33,'msg_01a2bffd-5052-7b82-840d-59648507791d','user','2026-12-29T04:09:39.154Z','text','','','',0,'','','',0,'<codex_internal_context source="goal">[left out]');
INSERT INTO "messages" VALUES(21990232557312,34,'msg_3','assistant','2026-12-29T04:09:39.208Z','text','','','',0,'','','',0,'Working on it.');
INSERT INTO "messages" VALUES(21990232557568,35,'msg_01a2bffd-5156-7962-82a4-62e6beb024a4','user','2026-12-29T04:09:39.414Z','text','','','',0,'','','',0,'<codex_internal_context source="goal">[left out]');
INSERT INTO "messages" VALUES(21990232557824,36,'msg_4','assistant','2026-12-29T04:09:39.475Z','text','','','',0,'','','',0,'Working on it.');
INSERT INTO "messages" VALUES(21990232558080,37,'msg_01a2bffd-5255-7050-bbc5-876faa2c9244','user','2026-12-29T04:09:39.669Z','text','','','',0,'','','',0,'<codex_internal_context source="goal">[left out]');
INSERT INTO "messages" VALUES(21990232558081,38,'ctc_01a2bffd-5282-72c0-a65d-3d96eb1e28e2','tool','2026-12-29T04:09:39.714Z','call','exec','','call_5',0,'ctc_01a2bffd-5282-72c0-a65d-3d96eb1e28e2','','',0,'text(await tools.update_goal({status: "complete"}))');
INSERT INTO "messages" VALUES(21990232558082,39,'ctco_01a2bffd-52d1-7ae0-a764-f37a236ece59','tool','2026-12-29T04:09:39.794Z','result','','','call_5',0,'','','',0,'Script failed
Wall time 0.0 seconds
Output:

Script error:
TypeError: tools.update_goal is not a function
    at exec_main.mjs:1:18');
INSERT INTO "messages" VALUES(21990232558336,40,'msg_6','assistant','2026-12-29T04:09:39.878Z','text','','','',0,'','','',0,'All on time.');
CREATE TABLE seen (hash INTEGER PRIMARY KEY);
INSERT INTO "seen" VALUES(-7925442883849587393);
INSERT INTO "seen" VALUES(-7784992674515942951);
INSERT INTO "seen" VALUES(-7679567775551415028);
INSERT INTO "seen" VALUES(-7675816210482211637);
INSERT INTO "seen" VALUES(-7114388822048285681);
INSERT INTO "seen" VALUES(-5756159757267198757);
INSERT INTO "seen" VALUES(-5577519829313134748);
INSERT INTO "seen" VALUES(-5303489382698860212);
INSERT INTO "seen" VALUES(-4977493746075811514);
INSERT INTO "seen" VALUES(-4184678498131788895);
INSERT INTO "seen" VALUES(-3513741315582419575);
INSERT INTO "seen" VALUES(-3434985507748532732);
INSERT INTO "seen" VALUES(-3315844985929342132);
INSERT INTO "seen" VALUES(-2295854278536164364);
INSERT INTO "seen" VALUES(-2279734253877369587);
INSERT INTO "seen" VALUES(-2120326410107339213);
INSERT INTO "seen" VALUES(-1805973525360698613);
INSERT INTO "seen" VALUES(-1463750032267615739);
INSERT INTO "seen" VALUES(-1339679418071597582);
INSERT INTO "seen" VALUES(-595958829084266162);
INSERT INTO "seen" VALUES(-26835553388131766);
INSERT INTO "seen" VALUES(123589407634119074);
INSERT INTO "seen" VALUES(452861568566036671);
INSERT INTO "seen" VALUES(544774440936577919);
INSERT INTO "seen" VALUES(938227789745295971);
INSERT INTO "seen" VALUES(1806467830986346775);
INSERT INTO "seen" VALUES(2300412572643829766);
INSERT INTO "seen" VALUES(2392577680586510161);
INSERT INTO "seen" VALUES(2832447461473329266);
INSERT INTO "seen" VALUES(3953975545208173912);
INSERT INTO "seen" VALUES(4146703483186433967);
INSERT INTO "seen" VALUES(4795338353334156265);
INSERT INTO "seen" VALUES(5107564431760868924);
INSERT INTO "seen" VALUES(5612236475115755380);
INSERT INTO "seen" VALUES(6460650742340408106);
INSERT INTO "seen" VALUES(6562656546661650493);
INSERT INTO "seen" VALUES(6581540069481295031);
INSERT INTO "seen" VALUES(7129542008671859869);
INSERT INTO "seen" VALUES(7813214325790297598);
INSERT INTO "seen" VALUES(8368826687690596302);
CREATE TABLE sessions (
    number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT UNIQUE, agent TEXT,
    project TEXT DEFAULT '', title TEXT DEFAULT '', branch TEXT DEFAULT '', opening TEXT DEFAULT '',
    started TEXT DEFAULT '', ended TEXT DEFAULT '', messages INTEGER DEFAULT 0);
INSERT INTO "sessions" VALUES(1,'01a2bf83-2659-7512-a463-4d17f595f9ba','codex','/home/robin/ferry','','main','Start the app','2026-12-29T01:56:13.599Z','2026-12-29T01:56:15.344Z',8);
INSERT INTO "sessions" VALUES(2,'01a2bf94-7f32-7bf1-bd17-b969f48935ff','codex','/home/robin/ferry','','main','Which pier do the ferries leave from after the Tollvik storm?','2026-12-29T02:15:10.283Z','2026-12-29T02:15:10.952Z',8);
INSERT INTO "sessions" VALUES(3,'01a2bf94-815e-75e1-80b7-c66ba50a1cc5','codex','/home/robin/ferry','','main','Calm seas.','2026-12-29T02:15:10.471Z','2026-12-29T02:15:10.733Z',4);
INSERT INTO "sessions" VALUES(4,'01a2bf97-8f18-7432-98fd-c2a1954146e6','codex','/home/robin/ferry','','main','Hello','2026-12-29T02:18:31.629Z','2026-12-29T02:18:34.617Z',6);
INSERT INTO "sessions" VALUES(5,'01a2bffd-4b29-72c1-85d4-66b6fbc75bd5','codex','/home/robin/ferry','','main','<codex_internal_context source="user_goal"> User set the goal: "Leave after the Tollvik storm" User…','2026-12-29T04:09:38.209Z','2026-12-29T04:09:39.878Z',14);
CREATE TABLE skills (name TEXT, session INTEGER, time TEXT, PRIMARY KEY (name, session));
CREATE TABLE sources (path BLOB PRIMARY KEY, signature INTEGER, bookmark TEXT, problems TEXT);
INSERT INTO "sources" VALUES(X'2F7372762F686F6D652F636F6465782F73657373696F6E732F726F6C6C6F75742D323032362D31322D32395430312D35362D31332D30316132626638332D323635392D373531322D613436332D3464313766353935663962612E6A736F6E6C',-5550355757294421263,'[16307, 4190578659, {"session": "01a2bf83-2659-7512-a463-4d17f595f9ba", "line": 29, "agent": "codex", "time": "2026-12-29T01:56:15.518Z", "named": true, "root": "01a2bf83-2659-7512-a463-4d17f595f9ba", "trail": 1405207460, "located": true, "thread": "", "reply": ""}]','[]');
INSERT INTO "sources" VALUES(X'2F7372762F686F6D652F636F6465782F73657373696F6E732F726F6C6C6F75742D323032362D31322D32395430322D31352D30392D30316132626639342D376633322D376266312D626431372D6239363966343839333566662E6A736F6E6C',-2861627762119099576,'[15808, 2486912799, {"session": "01a2bf94-7f32-7bf1-bd17-b969f48935ff", "line": 29, "agent": "codex", "time": "2026-12-29T02:15:11.034Z", "named": true, "root": "01a2bf94-7f32-7bf1-bd17-b969f48935ff", "trail": 625619275, "located": true, "thread": "", "reply": ""}]','[]');
INSERT INTO "sources" VALUES(X'2F7372762F686F6D652F636F6465782F73657373696F6E732F726F6C6C6F75742D323032362D31322D32395430322D31352D31302D30316132626639342D383135652D373565312D383062372D6336366261353061316363352E6A736F6E6C',1738906452516214360,'[16705, 1882740787, {"session": "01a2bf94-815e-75e1-80b7-c66ba50a1cc5", "line": 29, "agent": "codex", "time": "2026-12-29T02:15:10.882Z", "named": true, "root": "01a2bf94-7f32-7bf1-bd17-b969f48935ff", "trail": 3262806441, "located": true, "thread": "01a2bf94-815e-75e1-80b7-c66ba50a1cc5", "reply": "fc_01a2bf94-8151-7600-a4f4-fd78ddbd59e0"}]','[]');
INSERT INTO "sources" VALUES(X'2F7372762F686F6D652F636F6465782F73657373696F6E732F726F6C6C6F75742D323032362D31322D32395430322D31382D33302D30316132626639372D386631382D373433322D393866642D6332613139353431343665362E6A736F6E6C',2064131057188922826,'[14272, 107585721, {"session": "01a2bf97-8f18-7432-98fd-c2a1954146e6", "line": 25, "agent": "codex", "time": "2026-12-29T02:18:33.270Z", "named": true, "root": "01a2bf97-8f18-7432-98fd-c2a1954146e6", "trail": 4054622764, "located": true, "thread": "", "reply": ""}]','[]');
INSERT INTO "sources" VALUES(X'2F7372762F686F6D652F636F6465782F73657373696F6E732F726F6C6C6F75742D323032362D31322D32395430322D31382D33332D30316132626639372D386631382D373433322D393866642D6332613139353431343665365F30316132626639372D396232312D373565312D626466372D3437323064326364353261622E6A736F6E6C',-5907071298559760508,'[6648, 369775261, {"session": "01a2bf97-8f18-7432-98fd-c2a1954146e6", "line": 11, "agent": "codex", "time": "2026-12-29T02:18:34.893Z", "named": true, "root": "01a2bf97-8f18-7432-98fd-c2a1954146e6", "trail": 3709566753, "located": true, "thread": "", "reply": ""}]','[]');
INSERT INTO "sources" VALUES(X'2F7372762F686F6D652F636F6465782F73657373696F6E732F726F6C6C6F75742D323032362D31322D32395430342D30392D33372D30316132626666642D346232392D373263312D383564342D3636623666626337356264352E6A736F6E6C',-1661471431281484427,'[24156, 1791351807, {"session": "01a2bffd-4b29-72c1-85d4-66b6fbc75bd5", "line": 46, "agent": "codex", "time": "2026-12-29T04:09:40.079Z", "named": true, "root": "01a2bffd-4b29-72c1-85d4-66b6fbc75bd5", "trail": 802205233, "located": true, "thread": "", "reply": ""}]','[]');
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('sessions',5);
COMMIT;
PRAGMA user_version = 1;
