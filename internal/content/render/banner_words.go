package render

import (
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// topics is a set of the things that a text speaks of. No topic makes a banner alone: see [block.judge].
type topics uint16

const (
	ofOutside topics = 1 << iota
	ofMail
	ofThisMail
	ofSender
	ofOrigin
	ofOrganisation
	ofLinks
	ofAttachments
	ofCaution
	ofTrust
	ofReporting
	// ofWriter is for the words of someone who speaks for themselves, or wants something done.
	ofWriter
	ofLaw
)

func (t topics) any(of topics) bool { return t&of != 0 }
func (t topics) all(of topics) bool { return t&of == of }

// topicStems are parts of words, in lower case. An underscore is the edge of a word.
var topicStems = map[topics]string{
	ofOutside: `_extern _outside _außerhalb _ausserhalb _extérieur _dehors _hors_d _fuera_ _fora_ _estern _fuori_ _buiten _utanför _ekstern
		_udefra _uden_for _utenfor _ulkopuol _ulkoi _zewnątrz _zewnętrzn _spoza _mimo_ _zvenčí _vnější _külső _kívül _afara _harici _dışı
		_izvan _vanjsk _zunanj _luar_ _eksternal _ngoài _väljast _välis _ārēj _ārpus _išor внешн извне _вне_ за_предел зовнішн ззовні
		_поза_ външ извън εξωτερικ εκτός חיצוני מחוץ خارج बाहर ภายนอก 外部 社外 組織外 学外 以外 之外 외부 사외`,
	ofMail: `mail _messag _nachricht _courriel _courrier _correo _correio _mensaje _mensagem _missatge _bericht _meddelande _mejl _e_post
		_besked _melding sähköposti _viesti _wiadomoś _zpráv _správ _üzenet _levél _mesaj _ileti _poruk _sporočil _pesan _thư_ _kiri_
		vēstul _laišk письм сообщени _лист повідомлен имейл писмо съобщени μήνυμα הודע מייל דוא رسالة بريد ईमेल संदेश อีเมล メール 邮件 郵件 메일`,
	ofThisMail: `_this_e_mail _this_email _this_mail _this_message _the_e_mail_below _the_email_below _the_message_below _diese_e_mail
		_diese_email _diese_mail _diese_nachricht _ce_message _ce_courriel _ce_mail _cet_e_mail _cet_email _este_correo _este_mensaje
		_este_e_mail _este_email _esta_mensagem _questa_e_mail _questa_email _questa_mail _questo_messaggio _deze_e_mail _deze_mail
		_dit_bericht _detta_mejl _detta_e_post _detta_meddelande _det_här_me _denne_e_ _denne_mail _tämä_viesti _tämä_sähköposti
		_ta_wiadomość _ten_e_mail _tento_e_mail _tato_zpráva _ez_az_e_mail _ez_a_levél _ez_az_üzenet _acest_e_mail _acest_mesaj _bu_e_posta
		_bu_ileti _email_ini _email_này _это_письмо _это_сообщение _данное_письмо _цей_лист αυτό_το_μήνυμα αυτό_το_email הודעה_זו
		هذه_الرسالة هذا_البريد यह_ईमेल อีเมลนี้ このメール 本メール 此邮件 本邮件 该邮件 此郵件 本郵件 此电子邮件 這封郵件 这封邮件 이_메일 본_메일 이_이메일`,
	ofSender: `_sender_ _senders_ _absender _expéditeur _remitente _remetente _mittente _afzender _avsändar _afsender _avsender _lähettäj
		_nadawc _odesílatel _odosielateľ _feladó _expeditor _gönderen _gönderici _pošiljatelj _pengirim _người_gửi _saatja _sūtītāj _siuntėj
		отправител відправник подател αποστολέ שולח مرسل प्रेषक ผู้ส่ง 送信者 送信元 差出人 发件人 寄件者 寄件人 발신자 보낸_사람`,
	ofOrigin: `_is_outside _is_extern _generated_
		_originat _came_from _comes_from _sent_from _sent_by _received_from _is_from _from_outside _from_an_extern _stammt _kommt_ _kam_
		_von_außerhalb _von_ausserhalb _von_einem_extern _provien _provenant _provém _proced _origin _enviad _envoyé _inviat _afkomstig _komt_
		_kommer_ _stammer _skicka _tullut _tulee _lähetetty _pochodzi _pochází _přišel _érkezett _provine _gelmiş _gönderil _berasal _đến_từ
		отправлен получен пришло надійш надіслан προέρχεται הגיע נשלח واردة من_خارج มาจาก から 来自 來自 발송 에서`,
	ofOrganisation: `_organi _company _unternehmen _firm _entreprise _société _empresa _aziend _bedrijf _företag _virksomhed _szervezet _kurum
		_şirket _perusahaan _tổ_chức организаци компани організаці οργανισμ ארגון مؤسسة منظمة संगठन องค์กร 組織 组织 公司 조직 회사`,
	ofLinks: `link _click _klick _klik _cliqu _clic _lien_ _liens_ _enlace _vínculo _hiperliga _ligaç _collegament _länk _lenke _odkaz
		_hivatkoz _kattint _bağlantı _tıkla _poveznic _tautan _liên_kết _nuorod ссылк посилан връзк συνδέσμ קישור روابط लिंक ลิงก์ リンク _url 链接
		連結 鏈接 링크`,
	ofAttachments: `_attachment _anhäng _anhang _anlagen _pièce _adjunt _anexo _allegat _bijlage _bilag _vedhæft _vedlegg _liitte _liitetied
		_załączni _příloh _príloh _melléklet _csatolm _atașament _ekleri _privit _prilo _lampiran _đính_kèm _manus _pielikum _pried вложени
		вкладен прикачен συνημμέν מצורפ مرفقات अटैचमेंट ไฟล์แนบ 添付 附件 첨부`,
	ofCaution: `_caution _warning _careful _care_ _beware _attention _notice _think_ _achtung _vorsicht _warnung _hinweis _prudence _prudent
		_vigilan _avertissement _atención _precaución _cuidado _aviso _advertencia _atenção _attenzione _avviso _let_op _waarschuwing
		_voorzichtig _varning _försiktig _obs_ _advarsel _forsigtig _forsiktig _varoitus _huomio _varo _uwaga _ostrożn _ostrzeżenie _pozor
		_upozorn _varování _figyel _vigyáz _atenție _dikkat _uyarı _oprez _perhatian _peringatan _cảnh_báo _hoiatus _uzmanību _dėmesio вниман
		осторожн увага обереж προσοχ זהירות אזהרה تحذير تنبيه सावधान ระวัง คำเตือน 注意 警告 谨慎 謹慎 小心 주의 경고`,
	ofTrust: `_trust _recogni _unless _safe_ phish _suspicious _verif _expect _do_not_click _don_t_click _never_click _do_not_open _password
		_credential _fraud _scam _malicious _passwor _kennwort _mot_de_passe _contraseña _vertrau
		_kennen _verdächtig _sicher_ _confian _connai _connaî _reconna _sûr _hameçon _suspect _conozca _reconozca _confí _segur _sospech
		_reconhe _conheça _confie _suspeit _conosc _riconosc _sicur _sospett _vertrouw _herken _veilig _verdacht _litar _känner _säker _stoler
		_kender _kjenner _sikker _trygt _tunne _tunnista _luota _turvalli _ufasz _znasz _bezpiecz _podejrzan _důvěř _bezpečn _neznáte _megbíz
		_ismeri _biztonság _încredere _güven _tanım _mengenal _aman_ _an_toàn довер уверен безопасн подозрит фишинг довір безпечн ασφαλ בטוח
		آمن تثق ปลอดภัย 不審 安全 信頼 心当たり 信任 可疑 钓鱼 안전 신뢰 의심`,
	ofReporting: `_in_doubt _unsure _service_desk _servicedesk _help_desk _helpdesk _it_security _it_support _report_suspicious _report_phish
		_report_it_ _report_this _im_zweifel _de_doute _de_duda _de_dúvida _di_dubbio _bij_twijfel _learn_why _learn_more`,
	ofWriter: `_i_am_ _i_m_ _i_have_ _i_ve_ _i_will_ _i_ll_ _i_hope_ _i_think_ _i_got_ _i_was_ _i_can_ _i_would_ _my_ _we_ _thank _dear_ _hi_
		_hello_ _fyi_ _please_find _ich_ _wir_ _danke _vielen_dank _anbei _hallo_ _sehr_geehrte _j_ai_ _nous_ _merci_ _veuillez_trouver
		_bonjour _gracias _hola_ _grazie _obrigad _bedankt _urgent _dringend _reminder _action_required _overdue _invoice`,
	ofLaw: `_confidential _privileged _intended_ _disclaimer _vertraulich _confidentiel _confidencial _riservat _vertrouwelijk _konfidenti
		_fortrolig _luottamuksel _poufn _důvěrn _bizalmas _gizli конфиденциальн 機密 机密 保密 기밀`,
}

type stem struct {
	text  string
	topic topics
}

const (
	stemBuckets = 1 << 12
	// shortestStem is in bytes.
	shortestStem = 4
)

// bucketOf hashes as much of a text's start as every stem has. It runs for each letter of each preview, where a map is too slow.
func bucketOf(text string) int {
	return (int(text[0])*29791 + int(text[1])*961 + int(text[2])*31 + int(text[3])) % stemBuckets
}

// stemsByStart finds stems by their start, so that a text is read once.
var stemsByStart = sync.OnceValue(func() *[stemBuckets][]stem {
	index := new([stemBuckets][]stem)
	for topic, stems := range topicStems {
		for text := range strings.FieldsSeq(stems) {
			text = strings.ReplaceAll(text, "_", " ")
			index[bucketOf(text)] = append(index[bucketOf(text)], stem{text, topic})
		}
	}
	return index
})

func topicsOf(text string) (found topics) {
	words, index := " "+lowerWords(text)+" ", stemsByStart()
	for i := 0; i+shortestStem <= len(words); i++ {
		for _, s := range index[bucketOf(words[i:])] {
			if strings.HasPrefix(words[i:], s.text) {
				found |= s.topic
			}
		}
	}
	return found
}

// lowerWords gives a text's words in lower case, with one space between them.
func lowerWords(text string) string {
	words, separated := make([]byte, 0, len(text)), false
	for _, r := range text {
		if 'a' <= r && r <= 'z' && !separated {
			words = append(words, byte(r))
			continue
		}
		if r == ' ' || !isLetterOrDigit(r) && !unicode.IsMark(r) {
			separated = len(words) > 0
			continue
		}
		if separated {
			words, separated = append(words, ' '), false
		}
		words = utf8.AppendRune(words, unicode.ToLower(r))
	}
	return string(words)
}

// commonWords are of the languages in which the stems are full enough that a banner has some.
var commonWords = wordSet{words: "the your our and with please und ist nicht bitte ihre vous votre est pour los usted está"}

func isWellKnownLanguage(text string) bool {
	return slices.ContainsFunc(strings.Fields(lowerWords(text)), commonWords.has)
}

var labelFillers = wordSet{words: `this is an a e use be with source de d un une von van fra från da do post posta
	électronique electrónico`}

// isExternalLabel reports whether a clause says "external mail" and nothing else.
func isExternalLabel(clause string) bool {
	const longestLabel, longestWord = 60, 24
	if len(clause) > longestLabel || !topicsOf(clause).any(ofOutside) {
		return false
	}
	for word := range strings.FieldsSeq(lowerWords(clause)) {
		if len(word) > longestWord || !labelFillers.has(word) && !topicsOf(word).any(ofOutside|ofMail|ofSender|ofCaution) {
			return false
		}
	}
	return true
}

// gatewayMarks are in the notices of Microsoft, Proofpoint, Mimecast, INKY and Egress, whatever their wording. They are in lower case.
var gatewayMarks = []string{
	"aka.ms/learnaboutsenderidentification", "t often get email from", "pfptbanner", "phishalarm-ewt.proofpoint.com",
	"mimecastcybergraph.com", "cgbannerindicator", "inkyphishfence.com/details", "defend.egress.com/summary",
}
