; Installs for the current user, with no administrator. build.py passes VERSION.
Target amd64-unicode
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma
SetCompressorDictSize 32

!include LogicLib.nsh
!include MUI2.nsh

!define ROOT "..\.."
!define ASSETS "${ROOT}\build\sonargui\assets"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\sonargui"
!define PROJECT_KEY "Software\Classes\sonargui.project"
!define APP "$INSTDIR\sonargui-app.exe"

Name "sonargui"
OutFile "${ROOT}\dist\sonargui-${VERSION}-windows-setup.exe"
InstallDir "$LOCALAPPDATA\Programs\sonargui"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation
BrandingText "sonargui ${VERSION}"

VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "sonargui"
VIAddVersionKey ProductVersion "${VERSION}"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey FileDescription "sonargui installer"
VIAddVersionKey LegalCopyright "The sonargui authors"

!define MUI_ICON "${ASSETS}\sonargui.ico"
!define MUI_UNICON "${ASSETS}\sonargui.ico"
!define MUI_FINISHPAGE_RUN "${APP}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "sonargui will be removed. Your recordings, projects and models are kept."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows will not delete a running program, which is how one is noticed before its libraries are touched.
!macro RemoveOnceClosed FILE
  ${Do}
    Delete "$INSTDIR\${FILE}"
    ${IfNot} ${FileExists} "$INSTDIR\${FILE}"
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "Close sonargui, then press Retry." /SD IDCANCEL IDCANCEL`
      Abort "sonargui is still running."
    ${EndIf}
  ${Loop}
!macroend

; Only what was installed goes: people keep their own files in odd places.
!macro RemoveProgram
  !insertmacro RemoveOnceClosed "sonargui-app.exe"
  !insertmacro RemoveOnceClosed "sonargui.exe"
  RMDir /r "$INSTDIR\sonargui-libraries"
  Delete "$INSTDIR\THIRD-PARTY-NOTICES.txt"
!macroend

!macro RefreshAssociations
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro RemoveProgram
  SetOutPath "$INSTDIR"
  File /r "${ROOT}\dist\sonargui\*"
  File "${ASSETS}\THIRD-PARTY-NOTICES.txt"
  WriteUninstaller "$INSTDIR\uninstall-sonargui.exe"

  SetOutPath "$DOCUMENTS" ; the folder that the shortcut starts in
  CreateShortcut "$SMPROGRAMS\sonargui.lnk" "${APP}"

  WriteRegStr HKCU "Software\Classes\.sonargui" "" "sonargui.project"
  WriteRegStr HKCU "${PROJECT_KEY}" "" "sonargui project"
  WriteRegStr HKCU "${PROJECT_KEY}\DefaultIcon" "" '"${APP}",0'
  WriteRegStr HKCU "${PROJECT_KEY}\shell\open\command" "" '"${APP}" "%1"'
  !insertmacro RefreshAssociations

  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "sonargui"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "${APP}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\uninstall-sonargui.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\uninstall-sonargui.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro RemoveProgram
  Delete "$INSTDIR\uninstall-sonargui.exe"
  RMDir "$INSTDIR"
  RMDir /r "$LOCALAPPDATA\sonargui\Cache" ; compiled kernels
  Delete "$SMPROGRAMS\sonargui.lnk"
  DeleteRegKey HKCU "Software\Classes\.sonargui"
  DeleteRegKey HKCU "${PROJECT_KEY}"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  !insertmacro RefreshAssociations
SectionEnd
